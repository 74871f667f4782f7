// What happens in a healthy fleet and looks like a failure. The tests and the noise benchmark share these.
import { DAY_MS, iso, MINUTE_MS, SECOND_MS } from '../../shared/model/time.js';
import { removeWhere } from '../../shared/replay/builder/parts.js';

const NO_SPOT =
  'Could not launch Spot Instances. InsufficientInstanceCapacity - There is no Spot capacity available that matches your request. Launching EC2 instance failed.';

export const after = ({ fleet }, minutes: number, step: () => void) => fleet.after(minutes * MINUTE_MS, step);
export const working = (group) => group.machines.filter(({ node }) => node);

/** Now, and again at each interval until so many minutes have passed. */
export function every(owner, intervalMinutes: number, minutes: number, step: () => void) {
  for (let minute = 0; minute < minutes; minute += intervalMinutes) after(owner, minute, step);
}

const nodegroupOf = ({ cluster, name }) =>
  cluster.region.data.eks.nodegroups.find(
    ({ clusterName, nodegroupName }) => clusterName === cluster.name && nodegroupName === name,
  );

/** Launches a machine that joins after so many minutes. */
export function launchJoining(group, minutes: number, onJoin = () => {}) {
  const machine = group.launch();
  after(group, Math.min(minutes, 1), () => machine.boot());
  after(group, minutes, () => {
    machine.join();
    onJoin();
  });
  return machine;
}

export function deleteNodeFirst(machine, onEnd = () => {}) {
  machine.leave();
  after(machine.group, 1, () => {
    machine.terminate();
    onEnd();
  });
}

export function want(group, desired: number) {
  group.scalingGroup.DesiredCapacity = desired;
  const { scalingConfig } = nodegroupOf(group);
  if (scalingConfig) scalingConfig.desiredSize = desired;
}

/** Auto Scaling tries each minute for the instances that the group lacks, and EC2 has none. */
export const lackCapacity = (group, desired: number, minutes: number) =>
  every(group, 1, minutes, () => {
    group.failLaunch(NO_SPOT);
    want(group, desired);
  });

/** Three capacity errors within 3 seconds, and 10 seconds after the first an instance of another type. */
export function fallBack(group, onJoin = () => {}) {
  for (const seconds of [0, 1, 2]) group.fleet.after(seconds * SECOND_MS, () => group.failLaunch(NO_SPOT));
  group.fleet.after(10 * SECOND_MS, () => launchJoining(group, 1, onJoin));
}

/** Its limit is set to zero, and its node class no longer selects an AMI. */
export function retirePool({ cluster, name, fleet }) {
  const own = (kind) => cluster.objects.find((object) => object.kind === kind && object.metadata.name === name);
  const failing = (type, reason, message) => ({
    type,
    status: 'False',
    reason,
    message,
    lastTransitionTime: iso(fleet.now),
  });
  own('NodePool').spec.limits = { cpu: '0' };
  own('EC2NodeClass').status.conditions = [
    failing('AMIsReady', 'AMINotFound', 'AMISelector did not match any AMIs'),
    failing('Ready', 'UnhealthyDependents', 'AMIsReady=False'),
  ];
}

/** An empty managed group on which EKS still reports a shortage of two days ago. */
export function keepOldIssue(group) {
  group.noteActivity('Launching a new EC2 instance.', group.fleet.now - 2 * DAY_MS, NO_SPOT);
  Object.assign(nodegroupOf(group), {
    status: 'DEGRADED',
    scalingConfig: { minSize: 0, maxSize: 10, desiredSize: 0 },
    health: { issues: [{ code: 'AsgInstanceLaunchFailures', message: NO_SPOT }] },
  });
}

export const addClusterAutoscaler = (cluster) =>
  cluster.workload('Deployment', 'cluster-autoscaler', 'registry.k8s.io/autoscaling/cluster-autoscaler:v1.33.0');

function setDeployments({ objects, fleet }, replicas: 0 | 1) {
  const [status, reason] = replicas ? ['True', 'MinimumReplicasAvailable'] : ['False', 'MinimumReplicasUnavailable'];
  const conditions = [{ type: 'Available', status, reason, lastTransitionTime: iso(fleet.now) }];
  for (const object of objects) {
    if (object.kind === 'Deployment')
      object.status = { replicas: 1, availableReplicas: replicas, readyReplicas: replicas, conditions };
  }
}

/** Every group goes to zero, which leaves the autoscaler no node to run on, and comes back after so many minutes. */
export function sleepFor(cluster, minutes: number) {
  for (const group of cluster.groups) {
    const machines = working(group);
    for (const machine of machines) machine.terminate();
    after(cluster, minutes, () => {
      for (const _ of machines) launchJoining(group, 1.5);
    });
  }
  setDeployments(cluster, 0);
  after(cluster, minutes + 2.5, () => setDeployments(cluster, 1));
}

/** Its API does not answer while EKS gives it this status. Returns what ends that. */
function unreachableWhile(cluster, status: 'CREATING' | 'DELETING') {
  cluster.eks.status = status;
  cluster.refuseAuditor('timeout');
  return () => removeWhere(cluster.region.data.faults, ({ call }) => call === `kubernetes:${cluster.name}`);
}

/** EKS takes so many minutes to create it, and gives it an endpoint only then. It then gets two nodes. */
export function createCluster(region, name: string, minutes: number) {
  const cluster = region.cluster(name);
  const { endpoint, certificateAuthority } = cluster.eks;
  Object.assign(cluster.eks, { createdAt: iso(region.fleet.now), endpoint: undefined, certificateAuthority: {} });
  const answer = unreachableWhile(cluster, 'CREATING');
  after(region, minutes, () => {
    answer();
    Object.assign(cluster.eks, { status: 'ACTIVE', endpoint, certificateAuthority });
    const group = cluster.group('system');
    for (let i = 0; i < 2; i++) launchJoining(group, 1.5);
  });
  return cluster;
}

/** Its groups go first, as EKS requires. */
export function deleteCluster(cluster, minutes: number) {
  const { eks, autoscaling, kubernetes } = cluster.region.data;
  for (const group of cluster.groups) {
    for (const machine of working(group)) machine.terminate();
    removeWhere(autoscaling.AutoScalingGroups, (other) => other === group.scalingGroup);
  }
  removeWhere(eks.nodegroups, ({ clusterName }) => clusterName === cluster.name);
  const answer = unreachableWhile(cluster, 'DELETING');
  after(cluster, minutes, () => {
    answer();
    removeWhere(eks.clusters, (other) => other === cluster.eks);
    delete kubernetes[cluster.name];
  });
}

/** node-problem-detector's health check of the kubelet fails for so many minutes, while the Nodes stay Ready. */
export function misjudgeKubelet(machines, minutes: number) {
  for (const machine of machines) {
    machine.condition('KubeletUnhealthy', 'True', 'KubeletUnhealthy', undefined, 'kubelet:kubelet was found unhealthy');
    after(
      machine.group,
      minutes,
      () => machine.node && machine.condition('KubeletUnhealthy', 'False', 'KubeletIsHealthy'),
    );
  }
}
