import type { InstanceSuspect } from '../../model/suspect.js';
import type { FixStep } from '../../text/fix.js';
import { sh } from '../../text/shell.js';

export const drainNode = (name: string): FixStep => ({
  run: sh`kubectl drain ${name} --ignore-daemonsets --delete-emptydir-data`,
});

/** Ends the instance so that its group starts another. */
export function terminateInstance({ instance, cluster }: InstanceSuspect): FixStep {
  const { region } = cluster.scope;
  return {
    run: instance.tags['aws:autoscaling:groupName']
      ? sh`aws autoscaling terminate-instance-in-auto-scaling-group --region ${region} --instance-id ${instance.id} --no-should-decrement-desired-capacity`
      : sh`aws ec2 terminate-instances --region ${region} --instance-ids ${instance.id}`,
  };
}
