import { type ApiClient, collect } from '../../../../shared/api/client.js';
import { exactName, fitsNames } from '../../../../shared/model/name-filters.js';
import { RISK_STATES, type RiskRow, skippedChecksOf, worstRiskFirst } from '../../../../shared/model/risk-row.js';
import { count, listOf } from '../../../../shared/text/words.js';
import { FILTERS, type Filter, Filters } from './filters.js';
import { Loaded, useIsOutOfDate, useLoad } from './load.js';
import { Title } from './parts.js';
import { RiskPage } from './risk-page.js';
import { needsALook, RiskRows, VERDICTS } from './risk-rows.js';
import { href, type PageAddress, type Params } from './route.js';
import { useKeptState } from './visits.js';

const USUAL_FILTERS: Filter[] = [
  {
    name: 'verdict',
    label: 'Verdict',
    choices: [
      ['', 'all but clear'],
      ...RISK_STATES.map((state) => [state, VERDICTS[state].title.toLowerCase()] as const),
      ['all', 'all'],
    ],
  },
  FILTERS.cluster,
  FILTERS.team,
];
const RARE_FILTERS: Filter[] = [
  FILTERS.group,
  FILTERS.account,
  FILTERS.region,
  { name: 'rule', label: 'Cause', placeholder: 'rule id' },
  FILTERS.ami,
];
const ROWS_AT_ONCE = 50;
const UNFOLDED = 3;

/** The API takes only exact names. What could not be named may be any group, and belong to any team. */
async function readRisks(api: ApiClient, params: Params): Promise<RiskRow[]> {
  // The tally counts the clear groups too: no risks must not look the same as no judgements.
  const { verdict = 'all', cluster, group, team } = params;
  const query = { ...params, verdict, cluster: exactName(cluster), group: exactName(group), team: exactName(team) };
  const rows = await collect(api.items<RiskRow>('/risks', query));
  return rows.filter((row) => !row.cluster || fitsNames(row.id ? { cluster, group, team } : { cluster }, row));
}

function tallyOf(rows: RiskRow[], none: string): string {
  const groups = rows.filter(({ id }) => id);
  const stateOf = ({ verdict, stale }: RiskRow) => (stale && verdict === 'clear' ? 'stale' : verdict);
  const states = [...RISK_STATES, 'stale'].flatMap((state) => {
    const n = groups.filter((row) => stateOf(row) === state).length;
    return n > 0 ? `${n} ${state.replace('-', ' ')}` : [];
  });
  const unseen = rows.length - groups.length;
  return [
    groups.length > 0 ? `${count(groups.length, 'group')}: ${listOf(states, states.length)}.` : none,
    unseen > 0 && `Not every group was judged in ${count(unseen, 'cluster or region', 'clusters or regions')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function List({ params }: { params: Params }) {
  const { verdict } = params;
  const [limit, setLimit] = useKeptState('risks', ROWS_AT_ONCE);
  const state = useLoad(href('/risks', params), (api) => readRisks(api, params));
  const isOutOfDate = useIsOutOfDate();
  const none =
    Object.keys(params).length > 0
      ? 'No known group matches these filters.'
      : 'No group has been found, so none is judged.';
  return (
    <Loaded state={state} what="the risks">
      {(all) => {
        const rows = all.filter((row) => verdict || needsALook(row)).sort(worstRiskFirst);
        const skipped = skippedChecksOf(all);
        return (
          <>
            <p class="lead" role="status">
              {isOutOfDate && 'When last read: '}
              {tallyOf(all, none)}
            </p>
            <RiskRows risks={rows.slice(0, limit)} unfolded={UNFOLDED} />
            {rows.length > limit && (
              <button type="button" onClick={() => setLimit(limit + ROWS_AT_ONCE)}>
                Show more ({rows.length - limit} left)
              </button>
            )}
            {skipped.length > 0 && (
              <details class="caveat">
                <summary>{count(skipped.length, 'check')} could not run, so a clear group may still fail</summary>
                {skipped.map((text) => (
                  <p key={text}>{text}</p>
                ))}
              </details>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

export function RisksPage({ route }: { route: PageAddress }) {
  const { params } = route;
  if (params.id) return <RiskPage id={params.id} />;
  return (
    <>
      <div>
        <Title>Risks</Title>
        <p class="muted">Would each group's next node join? Preflight judges its settings before it launches.</p>
      </div>
      <Filters route={route} usual={USUAL_FILTERS} rare={RARE_FILTERS} />
      <List key={href('', params)} params={params} />
    </>
  );
}
