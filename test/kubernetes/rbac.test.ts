import { expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { rbacManifest } from '../../shared/kubernetes/rbac.js';

const objectsIn = (options) => parseAllDocuments(rbacManifest(options)).map((document) => document.toJS());

it('confines aws-auth to a Role, by name, and binds both roles to the group', () => {
  const [clusterRole, clusterBinding, role, binding, ...rest] = objectsIn({});
  expect(clusterRole.rules.flatMap(({ resources }) => resources)).not.toContain('configmaps');
  expect(role).toMatchObject({
    kind: 'Role',
    metadata: { namespace: 'kube-system' },
    rules: [{ resources: ['configmaps'], resourceNames: ['aws-auth'], verbs: ['get'] }],
  });
  for (const { subjects } of [clusterBinding, binding])
    expect(subjects).toMatchObject([{ kind: 'Group', name: 'rollcall' }]);
  expect(rest).toEqual([]);
});

it('gives a service account the same rights when asked', () => {
  const objects = objectsIn({ serviceAccount: true });
  expect(objects.slice(-2).map(({ kind }) => kind)).toEqual(['ServiceAccount', 'Secret']);
  expect(objects.flatMap(({ subjects = [] }) => subjects).filter(({ kind }) => kind === 'ServiceAccount')).toHaveLength(
    2,
  );
});
