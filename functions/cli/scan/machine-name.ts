import { InputError } from '../../../shared/model/errors.js';
import { isReady } from '../../../shared/model/nodes.js';
import type { RollCallResult } from '../../../shared/roll-call/failures.js';
import { machinesNamed, type NamedMachine } from '../../../shared/roll-call/named-machines.js';
import { nameInPaste } from '../../../shared/text/pasted.js';
import { printable } from '../../../shared/text/printable.js';

type Placed = { instanceId?: string; place: { account: string; region: string; cluster: string } };

/** An instance's id or a Node's name. A Node that is named after its instance gives that id. */
export function parseMachineName(text: string): string {
  const name = nameInPaste(text);
  const isId = /^i-[^.-]*$/.test(name);
  if (isId ? /^i-([0-9a-f]{8}|[0-9a-f]{17})$/.test(name) : /^[a-z0-9][a-z0-9.-]{0,252}$/.test(name)) return name;
  const orName = isId ? '' : ", nor a Node's name such as ip-10-0-12-34";
  throw new InputError(`${JSON.stringify(text)} is not an instance id such as i-0123456789abcdef0${orName}.`);
}

/** Private addresses repeat from one network to the next, and so do the names that are made of them. */
export function onlyOne<Machine extends Placed>(name: string, machines: readonly Machine[]): Machine | undefined {
  if (machines.length <= 1) return machines[0];
  const lines = machines.map(({ instanceId = 'no instance', place: { account, region, cluster } }) =>
    printable(`  ${instanceId}  in cluster ${cluster} (${account}, ${region})`),
  );
  throw new InputError(
    [`${machines.length} machines answer to ${name}. Give the instance id of the one that you mean:`, ...lines].join(
      '\n',
    ),
  );
}

export function findNamed(name: string, rollCalls: readonly RollCallResult[]) {
  const machines = rollCalls.flatMap(({ roll }) =>
    machinesNamed(roll, name).map((machine) => ({
      ...machine,
      place: { ...roll.cluster.scope, cluster: roll.cluster.name },
    })),
  );
  return onlyOne(name, machines);
}

/** For a Node whose instance is not among its cluster's, or that never had one. */
export function withoutInstanceText({ name, instanceId, node, place }: NamedMachine & Placed): string {
  const state = `Node ${name} in cluster ${place.cluster} is ${node && isReady(node) ? 'Ready' : 'not Ready'}`;
  const why = node?.virtual
    ? 'It is a Fargate, hybrid or virtual Node, which has no EC2 instance'
    : instanceId
      ? `Its instance, ${instanceId}, is not among the cluster's instances in ${place.account}, ${place.region}`
      : "It has no provider id, and none of the cluster's instances has its name or address";
  return `${state}. ${why}, so there is no boot to explain.`;
}
