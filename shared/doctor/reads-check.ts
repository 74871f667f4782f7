import pLimit from 'p-limit';
import type { AwsSession } from '../aws/session.js';
import { type KubeReader, openReader } from '../kubernetes/reader.js';
import { addedReads, KUBE_READS } from '../kubernetes/reads.js';
import type { Connect } from '../kubernetes/transport.js';
import { ACCESS_POLICY_NAME, isInAccessPolicy } from '../model/access-policy.js';
import type { Check } from '../model/check.js';
import type { Coverage } from '../model/coverage.js';
import { accountLabel, type Cluster } from '../model/fleet.js';
import { podNamespacesOf } from '../model/pods.js';
import { attempt, ifRead, isOutdated, OUTDATED_MANIFEST } from '../model/reading.js';
import { upgradeFix } from '../onboarding/upgrade-fix.js';
import { listOf } from '../text/words.js';

const CLUSTERS_AT_ONCE = 8;

const BEYOND_POLICY = [
  ...new Set(Object.values(KUBE_READS).flatMap((read) => (isInAccessPolicy(read) ? [] : read.resource))),
];
const POLICY_RIGHTS = `Its rights match the access policy ${ACCESS_POLICY_NAME}. Not checked: ${listOf(BEYOND_POLICY, BEYOND_POLICY.length)}. The RBAC manifest adds them.`;

/** Every version of the manifest allows this read, and the access policy does not. Then there is nothing to upgrade. */
async function hasNoManifest({ eks }: Cluster, kube: KubeReader): Promise<boolean> {
  if (!eks || eks.authenticationMode === 'CONFIG_MAP') return false;
  const answer = await attempt('kubernetes:certificatesigningrequests', () => kube.tryRead('certificateRequests'));
  return !answer.ok && answer.kind === 'denied';
}

/**
 * For `rollcall doctor`: the reads that a cluster's RBAC manifest or relay is too old for. Most are made only when
 * something fails, so coverage does not show them.
 */
export async function checkAddedReads(
  clusters: readonly (Cluster & Pick<Coverage, 'confinedTo'>)[],
  { aws, connect, podNamespaces }: { aws: AwsSession; connect: Connect; podNamespaces: readonly string[] },
): Promise<Check[]> {
  const checks = await pLimit(CLUSTERS_AT_ONCE).map(clusters, async (cluster): Promise<Check[]> => {
    // Any other failure is in the cluster's coverage.
    const transport = await ifRead(() => connect(cluster, aws));
    if (!transport) return [];
    const kube = openReader(transport, aws);
    // A named namespace that a confined manifest leaves out was left out on purpose, or is not in this cluster.
    const namespaces = podNamespacesOf({ podNamespaces }).filter((one) => cluster.confinedTo?.includes(one) ?? true);
    const answers = await Promise.all(
      addedReads(namespaces).map(async ({ read, address, label }) => {
        const answer = await attempt(label, () => kube.tryRead(read, address));
        return !answer.ok && isOutdated(answer) ? { ...answer, label, read } : [];
      }),
    );
    const refused = answers.flat();
    if (refused.length === 0) return [];
    const { scope, name } = cluster;
    const subject = `${accountLabel(scope)} ${scope.region} ${name} Kubernetes reads`;
    const isAsPolicy = refused.every(
      ({ read, reason }) => reason === OUTDATED_MANIFEST && !isInAccessPolicy(KUBE_READS[read]),
    );
    if (isAsPolicy && (await hasNoManifest(cluster, kube))) return [{ subject, status: 'ok', detail: POLICY_RIGHTS }];
    const labels = [...new Set(refused.map(({ label }) => label))];
    return [
      {
        subject,
        status: 'problem',
        detail: `Not checked: ${listOf(labels, labels.length)}. ${[...new Set(refused.map(({ reason }) => reason))].join(' ')}`,
        fix: upgradeFix(cluster, refused, {
          podNamespaces: cluster.confinedTo ?? podNamespaces,
          confined: cluster.confinedTo !== undefined,
        }),
      },
    ];
  });
  return checks.flat();
}
