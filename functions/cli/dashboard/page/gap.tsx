import type { CoverageRow } from '../../../../shared/api/answers.js';
import { type GapRows, gapKey, levelOf } from '../../../../shared/api/gaps.js';
import { ALL_REGIONS } from '../../../../shared/model/coverage.js';
import { groupBy } from '../../../../shared/text/group-by.js';
import { count, listOf } from '../../../../shared/text/words.js';
import { Ago, Badge, Fix } from './parts.js';
import { clusterHref } from './route.js';
import { FoldRow } from './row.js';
import { accountOf, gapText, placeText, REASON_TEXTS } from './words.js';

const regionOf = ({ region }: CoverageRow) => (region === ALL_REGIONS ? 'all regions' : region);

/** Regions that fail for one reason share their advice, though each one's may name the region. */
function Advice({ rows, namesRegions }: { rows: GapRows; namesRegions: boolean }) {
  const [row] = rows;
  const differs = rows.some(({ fix }) => fix !== row.fix);
  return (
    <>
      {namesRegions && <strong>In {listOf(rows.map(regionOf), rows.length)}:</strong>}
      {/* Without a reason, the row itself gives the detail. */}
      {row.detail && (row.reason || namesRegions) && <p>{row.detail}</p>}
      {row.status === 'aws-only' && (
        <p>
          {count(row.instances, 'instance')} running,{' '}
          {row.unverified > 0 ? `${row.unverified} not verified` : 'all verified'}.
        </p>
      )}
      {row.undetectable && (
        <p>
          <strong>Not detected:</strong> {row.undetectable}
        </p>
      )}
      {differs && <p class="muted">This is for {regionOf(row)}. Do the same for the others.</p>}
      {row.fix && <Fix fix={row.fix} />}
    </>
  );
}

interface GapProps {
  row: CoverageRow;
  /** The account's other regions that have the same gap. */
  others?: CoverageRow[];
  isOpen?: boolean;
  linksToCluster?: boolean;
}

export function Gap({ row, others = [], isOpen = true, linksToCluster }: GapProps) {
  const { cluster, sweptAt } = row;
  const rows = [row, ...others];
  const regions = others.length > 0 ? count(rows.length, 'region') : regionOf(row);
  const reasons = groupBy(rows, ({ reason }) => reason ?? '');
  return (
    <FoldRow
      isOpen={isOpen}
      badges={<Badge tone={levelOf(row)} />}
      name={cluster ?? accountOf(row)}
      place={cluster ? placeText(row) : `all clusters · ${regions}`}
      what={gapText(row)}
      why={reasons.map(([{ reason, detail }]) => (reason ? REASON_TEXTS[reason] : detail)).join(' ')}
      aside={
        <small>
          {sweptAt ? (
            <>
              {row.status === 'blind' ? 'tried' : 'swept'} <Ago time={sweptAt} />
            </>
          ) : (
            'never swept'
          )}
        </small>
      }
      hasFix={row.fix !== undefined}
    >
      {reasons.map((same) => (
        <Advice key={same[0].reason} rows={same} namesRegions={others.length > 0} />
      ))}
      {cluster && linksToCluster && <a href={clusterHref({ ...row, cluster })}>Open the cluster's page</a>}
    </FoldRow>
  );
}

export const Gaps = ({ gaps, isOpen }: { gaps: GapRows[]; isOpen: boolean }) => (
  <div class="rows">
    {gaps.map(([row, ...others]) => (
      <Gap key={gapKey(row)} row={row} others={others} isOpen={isOpen} linksToCluster />
    ))}
  </div>
);
