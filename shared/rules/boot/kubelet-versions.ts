const byMinor = (table: Record<number, string>): ReadonlyMap<string, number> =>
  new Map(Object.entries(table).flatMap(([minor, names]) => names.split(/\s+/).map((name) => [name, Number(minor)])));

/** The first minor version whose kubelet exits on the flag. A flag that is merely deprecated is not here. */
export const REMOVED_FLAGS = byMinor({
  12: 'api-servers cadvisor-port require-kubeconfig',
  15: 'allow-privileged host-ipc-sources host-network-sources host-pid-sources',
  23: 'seccomp-profile-root',
  24: `cni-bin-dir cni-cache-dir cni-conf-dir docker-endpoint dynamic-config-dir experimental-dockershim-root-directory
    experimental-check-node-capabilities-before-mount image-pull-progress-deadline network-plugin network-plugin-mtu
    non-masquerade-cidr`,
  26: `add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output
    skip-headers skip-log-headers stderrthreshold`,
  27: 'container-runtime master-service-namespace',
  31: 'iptables-drop-bit iptables-masquerade-bit keep-terminated-pod-volumes',
  35: 'pod-infra-container-image',
});

/** A minor version by which the gate was gone. The kubelet exits on one that it does not know. */
export const REMOVED_FEATURE_GATES = byMinor({
  25: 'TTLAfterFinished',
  26: 'DynamicKubeletConfig',
  27: 'CSIInlineVolume CSIMigration CSIMigrationAWS EphemeralContainers ExpandCSIVolumes IPv6DualStack',
  28: 'KubeletCredentialProviders PodSecurity',
  29: 'SeccompDefault',
});

export const DOCKER_REMOVED_MINOR = 24;
export const AWS_PROVIDER_REMOVED_MINOR = 27;
export const LABELS_RESERVED_MINOR = 16;

const ALLOWED_LABEL =
  /^(kubernetes\.io\/(hostname|arch|os)|beta\.kubernetes\.io\/(arch|os|instance-type)|(failure-domain\.beta|topology)\.kubernetes\.io\/(zone|region)|([^/]+\.)?(node|kubelet)\.kubernetes\.io\/.*)$/;

export const isReservedLabel = (key: string): boolean =>
  /^([^/]+\.)?(kubernetes|k8s)\.io\//.test(key) && !ALLOWED_LABEL.test(key);
