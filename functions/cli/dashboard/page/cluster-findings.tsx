import { isGap } from '../../../../shared/model/coverage.js';
import { type ClusterReads, RESOLVED_DAYS } from './cluster-reader.js';
import { FindingRows } from './finding-rows.js';
import { Loaded, useIsOutOfDate } from './load.js';
import { Card, SeeAll } from './parts.js';
import { href } from './route.js';

const MAX_OPEN_SHOWN = 10;
const MAX_RESOLVED_SHOWN = 5;

function noneText({ data, error }: ClusterReads['coverage'], isOutOfDate: boolean): string {
  if (isOutOfDate) return 'None was open when this was last read.';
  if (!data) return `None is recorded, but ${error ? 'coverage could not be read' : 'coverage is still being read'}.`;
  return data.some(isGap) ? 'None is recorded, but one can be missed here: see the gap above.' : 'No open findings.';
}

export function OpenFindings({ reads: { place, open, coverage } }: { reads: ClusterReads }) {
  const isOutOfDate = useIsOutOfDate();
  return (
    <Card title="Open findings" isList>
      <Loaded state={open} what="its open findings">
        {({ findings, isCut }) => (
          <>
            {findings.length === 0 && <p class="muted">{noneText(coverage, isOutOfDate)}</p>}
            <FindingRows findings={findings.slice(0, MAX_OPEN_SHOWN)} />
            {findings.length > MAX_OPEN_SHOWN && (
              <SeeAll
                shown={MAX_OPEN_SHOWN}
                total={isCut ? undefined : findings.length}
                to={href('/findings', place)}
              />
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function ResolvedFindings({ reads: { place, resolved } }: { reads: ClusterReads }) {
  return (
    <Card
      isList
      title="Recently resolved"
      aside={<a href={href('/findings', { ...place, status: 'all' })}>All findings</a>}
    >
      <Loaded state={resolved} what="its resolved findings">
        {({ findings, isCut }) => {
          const latest = findings
            .toSorted(({ resolvedAt: a = '' }, { resolvedAt: b = '' }) => b.localeCompare(a))
            .slice(0, MAX_RESOLVED_SHOWN);
          const shown = latest.length < findings.length && ` ${latest.length} are shown.`;
          return (
            <>
              <p class="muted">
                {isCut && 'At least '}
                {findings.length || 'None'} in the last {RESOLVED_DAYS} days.{shown}
              </p>
              <FindingRows findings={latest} />
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}
