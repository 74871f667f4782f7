import type { CoverageRow } from '../../../../shared/api/answers.js';
import { COVERAGE_LEVELS, gapKey, gapsOf, levelOf } from '../../../../shared/api/gaps.js';
import { isGap } from '../../../../shared/model/coverage.js';
import { count } from '../../../../shared/text/words.js';
import { useCoverage } from './coverage-caveat.js';
import { anyOf, FILTERS, Filters } from './filters.js';
import { Gaps } from './gap.js';
import { Loaded, useIsOutOfDate } from './load.js';
import { Ago, Card, Table, Title } from './parts.js';
import { clusterHref, type PageAddress } from './route.js';
import { accountOf } from './words.js';

const USUAL_FILTERS = [
  { name: 'status', label: 'Status', choices: anyOf(COVERAGE_LEVELS) },
  FILTERS.cluster,
  FILTERS.account,
  FILTERS.region,
];
/** With more than this, each starts folded. */
const MAX_UNFOLDED = 6;

function Coverage({ rows }: { rows: CoverageRow[] }) {
  const gaps = gapsOf(rows);
  const full = rows.filter((row) => !isGap(row));
  const title = useIsOutOfDate() ? 'Fully covered when last read' : 'Fully covered';
  return (
    <>
      {gaps.length > 0 && (
        <Card title="Not fully covered" aside={<small>{count(gaps.length, 'gap')}</small>} isList>
          <Gaps gaps={gaps} isOpen={gaps.length <= MAX_UNFOLDED} />
        </Card>
      )}
      {full.length > 0 && (
        <Card title={title} aside={<small>{count(full.length, 'cluster')}</small>}>
          <Table titles={['Cluster', 'Account', 'Region', 'Team', 'Instances', 'Matched to Nodes', 'Swept']}>
            {full.map((row) => (
              <tr key={gapKey(row)}>
                <td>{row.cluster && <a href={clusterHref({ ...row, cluster: row.cluster })}>{row.cluster}</a>}</td>
                <td>{accountOf(row)}</td>
                <td>{row.region}</td>
                <td>{row.team}</td>
                <td>{row.instances}</td>
                <td>{row.matched}</td>
                <td>{row.sweptAt && <Ago time={row.sweptAt} />}</td>
              </tr>
            ))}
          </Table>
        </Card>
      )}
    </>
  );
}

export function CoveragePage({ route }: { route: PageAddress }) {
  const state = useCoverage(route.params);
  const { status } = route.params;
  const none =
    Object.keys(route.params).length > 0
      ? 'Nothing matches these filters.'
      : 'No cluster has been found, or nothing is audited yet.';
  return (
    <>
      <Title>Coverage</Title>
      <Filters route={route} usual={USUAL_FILTERS} />
      <Loaded state={state} what="coverage">
        {(all) => {
          const rows = all.filter((row) => !status || levelOf(row) === status);
          return rows.length > 0 ? <Coverage rows={rows} /> : <p class="empty">{none}</p>;
        }}
      </Loaded>
    </>
  );
}
