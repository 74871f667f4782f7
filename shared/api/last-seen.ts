import type { Finding } from '../model/finding.js';
import { traitsOf } from '../model/kinds.js';
import type { CoverageRow } from './answers.js';

function whyUnseen({ status }: CoverageRow, finding: Finding): string | undefined {
  if (status === 'blind') return 'its cluster cannot be audited now';
  if (status === 'stale') return 'the sweep of its cluster is overdue';
  const { subject, duringBoot } = traitsOf(finding);
  return status === 'aws-only' && subject !== 'group' && !duringBoot
    ? "its cluster's Nodes cannot be read now"
    : undefined;
}

/**
 * A finding stays open while it cannot be checked, so an open one is not always one that still fails. `rows` is its
 * cluster's coverage, if that could be read.
 */
export function lastSeenNotice(finding: Finding, rows: readonly CoverageRow[] | undefined): string | undefined {
  const why = rows
    ? rows.map((row) => whyUnseen(row, finding)).find(Boolean)
    : "its cluster's coverage could not be read";
  return why && `This is the finding as it was last seen. It may have changed or ended since: ${why}.`;
}
