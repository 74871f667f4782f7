import { isSameNode } from '../model/finding-names.js';
import type { KubeNode } from '../model/nodes.js';
import type { Roll } from './roll.js';

/** A Node, an instance, or both. */
export interface NamedMachine {
  name: string;
  instanceId?: string;
  node?: KubeNode;
}

/** The Nodes that have this name, and the instances with no Node that would register under it. */
export function machinesNamed({ nodes = [], members, nodeOf }: Roll, name: string): NamedMachine[] {
  const idOf = (node: KubeNode) => node.instanceId ?? members.find(({ id }) => nodeOf.get(id) === node)?.id;
  const registered = nodes
    .filter((node) => isSameNode(node.name, name))
    .map((node) => ({ name: node.name, instanceId: idOf(node), node }));
  const unregistered = members
    .filter(({ id, privateDnsName }) => privateDnsName && !nodeOf.has(id) && isSameNode(privateDnsName, name))
    .map(({ id, privateDnsName }) => ({ name: privateDnsName, instanceId: id }));
  return [...registered, ...unregistered];
}
