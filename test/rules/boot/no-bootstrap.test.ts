import { describe, expect, it } from 'vitest';
import { noBootstrap } from '../../../shared/rules/boot/no-bootstrap.js';
import { anInstance } from '../../support/builders.js';
import {
  bootCause,
  bootstrapCall,
  bootVerdict,
  IMAGES,
  mime,
  NODEADM_FAILED,
  NODEADM_FINISHED,
  script,
  scriptPart,
} from '../../support/user-data.js';
import { denied } from '../../support/verdict.js';

const managed = (amiType) => ({ name: 'workers', type: 'managed', managed: { amiType } });

describe('boot/no-bootstrap', () => {
  it.each([
    ['there is no user data', { userData: '', group: managed('CUSTOM') }, 'confirmed'],
    ['it only installs packages', { userData: mime(scriptPart('dnf install -y jq')) }, 'confirmed'],
    ['the call is commented out', { image: IMAGES.al2, userData: script(`# ${bootstrapCall()}`) }, 'confirmed'],
    ['the script lacks its first line', { image: IMAGES.al2, userData: bootstrapCall() }, 'confirmed'],
    [
      'TOML has no Kubernetes settings',
      { image: IMAGES.bottlerocket, userData: '[settings.host-containers.admin]\nenabled = true' },
      'confirmed',
    ],
    ['a custom AMI may bootstrap itself', { image: IMAGES.custom, userData: '' }, 'possible'],
    ['a custom AMI found no config', { image: IMAGES.custom, userData: '', console: NODEADM_FAILED }, 'likely'],
    ['a custom AMI did bootstrap itself', { image: IMAGES.custom, userData: '', console: NODEADM_FINISHED }, 'clear'],
    ['it has a NodeConfig', {}, 'clear'],
    ['it runs something opaque', { userData: script('/opt/install/join') }, 'unchecked'],
    [
      'something opaque failed',
      { image: IMAGES.al2, userData: script('/opt/join'), console: 'Exited with error on line 2' },
      'unchecked',
    ],
    ['it could not be read', { userData: denied }, 'unchecked'],
    ['EKS writes the user data', { userData: '', group: managed('AL2023_x86_64_STANDARD') }, 'clear'],
    [
      'EKS should have, and the boot failed without it',
      { userData: '', group: managed('AL2023_x86_64_STANDARD'), console: NODEADM_FAILED },
      'confirmed',
    ],
    ['it is an Auto Mode node', { userData: '', group: { name: 'a', type: 'auto-mode' } }, 'not-applicable'],
  ])('when %s', (_, machine, verdict) => {
    expect(bootVerdict(noBootstrap, machine)).toBe(verdict);
  });

  it('names the launch template, and the form that the AMI reads', () => {
    const cause = bootCause(noBootstrap, {
      userData: '',
      instance: anInstance({ launchTemplate: { id: 'lt-01', version: '3' } }),
    });
    expect(cause.summary).toBe(
      'The user data of launch template lt-01 (version 3) is empty, so nothing joins the instance to shop.',
    );
    expect(cause.fix).toMatch(/NodeConfig.*\n {2}aws eks describe-cluster --region eu-west-1 --name shop/s);
  });
});
