import type { CoverageRow } from '../../../../shared/api/answers.js';
import { mayHold } from '../../../../shared/model/coverage.js';
import type { Finding } from '../../../../shared/model/finding.js';
import { traitsOf } from '../../../../shared/model/kinds.js';
import { useCoverage } from './coverage-caveat.js';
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
  const { data: rows, error } = useCoverage(finding);
  const why = rows
    ? rows.map((row) => mayHold(row, finding) && whyUnseen(row, finding)).find(Boolean)
    : error && "its cluster's coverage could not be read";
  return why ? (
    <p class="caveat">
      This is the finding as it was last seen. It may have changed or ended since: {why}.{' '}
      <a href={clusterHref(finding)}>See the cluster's coverage</a>
    </p>
  ) : null;
}
