import { COVERAGE_STATES, type CoverageRow } from '../../../../shared/api/answers.js';
import { collect } from '../../../../shared/api/client.js';
import { count } from '../../../../shared/text/words.js';
import { api } from './api.js';
import { anyOf, Filters, PLACE_FILTERS } from './filters.js';
import { gapRank } from './fleet.js';
import { Gap } from './gap.js';
import { Loaded, useLoad } from './load.js';
import { Ago, Card, Table, Title } from './parts.js';
import { href, type PageAddress } from './route.js';
import { accountOf } from './words.js';

const FILTERS = [{ name: 'status', label: 'Status', choices: anyOf(COVERAGE_STATES) }, ...PLACE_FILTERS];
/** With more than this, each starts folded. */
const MAX_UNFOLDED = 6;

const keyOf = (row: CoverageRow) => `${row.account}/${row.region}/${row.cluster}`;

function Coverage({ rows }: { rows: CoverageRow[] }) {
  const gaps = rows.filter((row) => row.status !== 'full' || row.undetectable).sort((a, b) => gapRank(a) - gapRank(b));
  const full = rows.filter((row) => row.status === 'full');
  return (
    <>
      {gaps.map((row) => (
        <Gap key={keyOf(row)} row={row} isOpen={gaps.length <= MAX_UNFOLDED} />
      ))}
      {full.length > 0 && (
        <Card title="Fully covered" aside={<small>{count(full.length, 'cluster')}</small>}>
          <Table titles={['Cluster', 'Account', 'Region', 'Team', 'Instances', 'Matched to nodes', 'Swept']}>
            {full.map((row) => (
              <tr key={keyOf(row)}>
                <td>
                  <a href={href('/findings', { cluster: row.cluster, account: row.account, region: row.region })}>
                    {row.cluster}
                  </a>
                </td>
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
  const state = useLoad(href('', route.params), () => collect(api.items<CoverageRow>('/coverage', route.params)));
  const none =
    Object.keys(route.params).length > 0
      ? 'Nothing matches these filters.'
      : 'No cluster has been found, or nothing is audited yet.';
  return (
    <>
      <Title>Coverage</Title>
      <Filters route={route} usual={FILTERS} />
      <Loaded state={state}>
        {(rows) => (rows.length > 0 ? <Coverage rows={rows} /> : <p class="empty">{none}</p>)}
      </Loaded>
    </>
  );
}
