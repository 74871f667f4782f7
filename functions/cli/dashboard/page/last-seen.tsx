import { lastSeenNotice } from '../../../../shared/api/last-seen.js';
import { mayHold } from '../../../../shared/model/coverage.js';
import type { Finding } from '../../../../shared/model/finding.js';
import { useCoverage } from './coverage-caveat.js';
import { clusterHref } from './route.js';

export function LastSeenNotice({ finding }: { finding: Finding }) {
  const { data, error } = useCoverage(finding);
  const notice =
    (data || error) &&
    lastSeenNotice(
      finding,
      data?.filter((row) => mayHold(row, finding)),
    );
  return notice ? (
    <p class="caveat">
      {notice} <a href={clusterHref(finding)}>See the cluster's coverage</a>
    </p>
  ) : null;
}
