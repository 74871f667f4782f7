// Fleets whose one finding is easy to tell wrongly.
import { iso } from '../../shared/model/time.js';
import { aFleet } from './fleet.js';

/** A machine that never joined, because its role is not mapped. */
export function unmapped() {
  const parts = aFleet();
  parts.cluster.unmap(parts.workers.template.role);
  return { ...parts, machine: parts.workers.launch(parts.ago(9)).boot() };
}

export function withoutCloudTrail(error = 'AccessDeniedException') {
  const parts = unmapped();
  parts.fail('cloudtrail:LookupEvents', error);
  return parts;
}

/** Its group has more writes in a day than a look-up returns. */
export function withBusyTemplate() {
  const parts = unmapped();
  const { region, workers, ago } = parts;
  const write = { action: 'ec2:ModifyLaunchTemplate', role: region.role('deployer'), session: 'pipeline', at: ago(30) };
  for (let i = 0; i < 60; i++) region.called(write).resources = [{ ARN: workers.template.id }];
  return parts;
}

export function hostFailed() {
  const parts = aFleet();
  const [machine] = parts.workers.grow(1);
  machine.condition('Ready', 'Unknown', 'NodeStatusUnknown', parts.ago(20));
  const status = parts.region.data.ec2.InstanceStatuses.find(({ InstanceId }) => InstanceId === machine.id);
  status.SystemStatus = { Status: 'impaired', Details: [{ Status: 'failed', ImpairedSince: iso(parts.ago(21)) }] };
  return { ...parts, machine };
}

export function nodeDeleted() {
  const parts = aFleet();
  return { ...parts, machine: parts.old.leave() };
}
