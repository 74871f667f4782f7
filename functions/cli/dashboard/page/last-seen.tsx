import type { CoverageRow } from '../../../../shared/api/answers.js';
import { readCoverage } from '../../../../shared/api/gaps.js';
import type { Finding } from '../../../../shared/model/finding.js';
import { traitsOf } from '../../../../shared/model/kinds.js';
import { api } from './api.js';
import { useLoad } from './load.js';
import { clusterHref } from './route.js';

function whyUnseen({ status }: CoverageRow, finding: Finding): string | undefined {
  if (status === 'blind') return 'its cluster cannot be audited now';
  if (status === 'stale') return 'the sweep of its cluster is overdue';
  const { subject, duringBoot } = traitsOf(finding);
  return status === 'aws-only' && subject !== 'group' && !duringBoot
    ? "its cluster's Nodes cannot be read now"
    : undefined;
}

/** A finding stays open while it cannot be checked, so an open one is not always one that still fails. */
export function LastSeenNotice({ finding }: { finding: Finding }) {
  const { id, account, region, cluster } = finding;
  const { data: rows, error } = useLoad(id, () => readCoverage(api, { account, region, cluster }));
  const why = rows
    ? rows.map((row) => whyUnseen(row, finding)).find(Boolean)
    : error && "its cluster's coverage could not be read";
  return why ? (
    <p class="unchecked">
      This is the finding as it was last seen. It may have changed or ended since: {why}.{' '}
      <a href={clusterHref(finding)}>See the cluster's coverage</a>
    </p>
  ) : null;
}
