import { describe, expect, it } from 'vitest';
import { missingClusterTag } from '../../../shared/rules/boot/missing-cluster-tag.js';
import { aCluster, anInstance } from '../../support/builders.js';
import { al2At, bootCause, bootstrapCall, bootVerdict, script } from '../../support/user-data.js';
import { denied } from '../../support/verdict.js';

const old = (instance = {}) => ({
  image: al2At('1.25'),
  userData: script(bootstrapCall()),
  instance: anInstance({ tags: {}, ...instance }),
});

describe('boot/missing-cluster-tag', () => {
  it.each([
    ['the in-tree provider finds no tag', old(), 'confirmed'],
    ["only EKS's own tag is there", old({ tags: { 'eks:cluster-name': 'shop' } }), 'confirmed'],
    [
      "the version is only the cluster's",
      { ...old(), image: denied, cluster: aCluster({ version: '1.25' }) },
      'likely',
    ],
    ['the node had joined', { ...old(), kind: 'not-ready' }, 'possible'],
    ['the provider is external', { ...old(), image: al2At('1.26') }, 'clear'],
    ['the cluster is shared', old({ tags: { 'kubernetes.io/cluster/shop': 'shared' } }), 'not-applicable'],
    ['it has the older tag', old({ tags: { KubernetesCluster: 'shop' } }), 'not-applicable'],
    ['its tags may have fallen away', old({ state: 'terminated' }), 'not-applicable'],
  ])('when %s', (_, machine, verdict) => {
    expect(bootVerdict(missingClusterTag, machine)).toBe(verdict);
  });

  it('gives the command that tags it', () => {
    expect(bootCause(missingClusterTag, old()).fix).toContain('--tags Key=kubernetes.io/cluster/shop,Value=owned');
  });
});
