import type { CoverageRow } from '../../../../shared/api/answers.js';
import { type GapRows, gapKey, levelOf } from '../../../../shared/api/gaps.js';
import { ALL_REGIONS } from '../../../../shared/model/coverage.js';
import { groupBy } from '../../../../shared/text/group-by.js';
import { count, listOf } from '../../../../shared/text/words.js';
import { Ago, Badge, Fix } from './parts.js';
import { clusterHref } from './route.js';
import { accountOf, gapText, REASON_TEXTS } from './words.js';

const regionOf = ({ region }: CoverageRow) => (region === ALL_REGIONS ? 'all regions' : region);

/** Regions that fail for one reason share their advice, though each one's may name the region. */
function Advice({ rows, namesRegions }: { rows: GapRows; namesRegions: boolean }) {
  const [row] = rows;
  const differs = rows.some(({ fix }) => fix !== row.fix);
  return (
    <>
      {namesRegions && <h3>{listOf(rows.map(regionOf), rows.length)}</h3>}
      {row.detail && <p>{row.detail}</p>}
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
    <details class="gap" open={isOpen}>
      <summary class="columns">
        <span class="badges">
          <Badge tone={levelOf(row)} />
        </span>
        <span>
          <b>{cluster ?? accountOf(row)}</b>
          <small>
            {cluster ? accountOf(row) : 'all clusters'} · {regions}
          </small>
        </span>
        <span>
          <span class="what">{gapText(row)}</span>
          <small class="why">
            {reasons.map(([{ reason, detail }]) => (reason ? REASON_TEXTS[reason] : detail)).join(' ')}
          </small>
        </span>
        <small class="when">
          {sweptAt ? (
            <>
              swept <Ago time={sweptAt} />
            </>
          ) : (
            'never swept'
          )}
        </small>
        <span class="go">{row.fix ? 'Fix' : 'Details'}</span>
      </summary>
      <div class="advice">
        {reasons.map((same) => (
          <Advice key={same[0].reason} rows={same} namesRegions={others.length > 0} />
        ))}
        {cluster && linksToCluster && <a href={clusterHref({ ...row, cluster })}>Open the cluster's page</a>}
      </div>
    </details>
  );
}

export const Gaps = ({ gaps, isOpen }: { gaps: GapRows[]; isOpen: boolean }) => (
  <div class="rows">
    {gaps.map(([row, ...others]) => (
      <Gap key={gapKey(row)} row={row} others={others} isOpen={isOpen} linksToCluster />
    ))}
  </div>
);
