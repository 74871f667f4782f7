import { anInstance } from '../builders.js';
import { al2At, bootstrapCall, kubeletFlagsSpec, mime, nodeConfig, script, scriptPart } from '../user-data.js';

import { booted } from './parts.js';

export const BOOT_EXAMPLES = {
  'boot/imds-disabled': [booted({ instance: anInstance({ metadataDisabled: true }) })],
  'boot/no-bootstrap': [booted({ userData: mime(scriptPart('dnf install -y jq')) })],
  'boot/wrong-format': [booted({ userData: script(bootstrapCall()) })],
  'boot/image-mismatch': [booted({ image: 'bottlerocket-aws-k8s-1.33-nvidia-x86_64-v1.48.0-1ab2c3d4' })],
  'boot/invalid-config': [
    booted({ userData: nodeConfig({ cidr: undefined }) }),
    booted({ userData: `${nodeConfig()}  kubelet: [\n` }),
  ],
  'boot/wrong-cluster': [booted({ userData: nodeConfig({ name: 'other' }) })],
  'boot/kubelet-flags': [
    booted({ userData: nodeConfig({}, kubeletFlagsSpec('--node-labels=node-role.kubernetes.io/worker=')) }),
  ],
  'boot/cgroup-v1': [booted({ image: al2At('1.35'), userData: script(bootstrapCall()) })],
  'boot/missing-cluster-tag': [
    booted({ image: al2At('1.25'), userData: script(bootstrapCall()), instance: anInstance({ tags: {} }) }),
  ],
  'boot/script-failed': [
    booted({
      image: al2At('1.31'),
      userData: script('jq --version', bootstrapCall()),
      console: 'part-001: line 2: jq: command not found\nFailed running /var/lib/cloud/instance/scripts/part-001 [127]',
    }),
  ],
  'boot/runtime-config': [booted({ userData: nodeConfig({}, '  containerd: { config: "[plugins" }\n') })],
};
