import { duration } from '../../../../shared/model/time.js';
import type { JoinRow, Joins } from '../../../../shared/rollouts/answers.js';
import { mayLackRows } from '../../../../shared/rollouts/blind-spots.js';
import { namer } from '../../../../shared/rollouts/dimensions.js';
import { count, listOf } from '../../../../shared/text/words.js';
import { FILTERS, type Filter, Filters } from './filters.js';
import { Loaded, useLoad } from './load.js';
import { Card, Choices, Title } from './parts.js';
import { ChartLegend } from './rollout-chart.js';
import { BlindSpots, isFew, withUnrecorded } from './rollout-figures.js';
import { BREAKDOWNS, closerLook, findingFiltersOf } from './rollout-links.js';
import { RANGES, readJoins } from './rollout-reader.js';
import { scalesOf } from './rollout-scales.js';
import { hasFailures, JoinSeries } from './rollout-series.js';
import { FiguresTable } from './rollout-table.js';
import { clusterHref, href, type PageAddress, type Params } from './route.js';
import { utc } from './words.js';

type Props = { joins: Joins; params: Params };

const USUAL_FILTERS: Filter[] = [FILTERS.cluster, FILTERS.ami];
const RARE_FILTERS: Filter[] = [
  FILTERS.account,
  FILTERS.region,
  { name: 'exactCluster', label: 'Exact cluster name' },
  FILTERS.group,
  FILTERS.team,
  { name: 'type', label: 'Instance type', placeholder: 'm7i.*' },
  { name: 'zone', label: 'Zone' },
  { name: 'since', label: 'Launched since (UTC)', isTime: true },
  { name: 'until', label: 'Launched until (UTC)', isTime: true },
];
const MAX_TABLE_ROWS = 200;

const breakdownOf = ({ by }: Joins) => BREAKDOWNS[by.join()] ?? { title: by.join(', '), noun: 'row' };

function rowNamer({ by, rows }: Joins) {
  const namers = by.map((dimension) => namer(dimension, rows));
  return (row: JoinRow) => namers.map((nameOf) => nameOf(row)).join(' · ');
}

function comparisonOf(joins: Joins): string {
  const { rows, total, omittedRows, overTime } = joins;
  const { noun } = breakdownOf(joins);
  const outliers = rows.filter(({ differs }) => differs.length > 0);
  if (outliers.length > 0) {
    const which = `${outliers.length} of ${count(rows.length + omittedRows, noun)} ${outliers.length === 1 ? 'does' : 'do'}`;
    return `${which} worse than the others: ${listOf(outliers.map(rowNamer(joins)), 2)}.`;
  }
  const steps = overTime ? [...overTime.total, ...overTime.rows.flatMap((row) => row.steps)] : [];
  if (steps.some(({ differs }) => differs.length > 0)) return 'Launches did worse at the times that are marked.';
  if (isFew(withUnrecorded(total, overTime?.total))) return 'Too few outcomes are recorded to compare.';
  return rows.length === 1
    ? `There is no other ${noun} to compare with.`
    : `No ${noun} fails to join more, or is slower, than chance explains.`;
}

/** The failures come first: where all fail alike, nothing stands out. */
function verdictOf(joins: Joins): string {
  const { ready, failed, lost } = joins.total;
  return [
    failed > 0 && `${failed} of ${count(ready + failed, 'launch', 'launches')} failed.`,
    lost > 0 && `${count(lost, 'node')} joined, and failed later.`,
    comparisonOf(joins),
  ]
    .filter(Boolean)
    .join(' ');
}

function Figures({ joins, params }: Props) {
  const { rows, omittedRows, total, from, overTime } = joins;
  const { title, noun } = breakdownOf(joins);
  const scales = scalesOf(joins);
  const nameOf = rowNamer(joins);
  const stepsOf = (row: JoinRow) => overTime?.rows.find(({ key }) => key === row.key)?.steps;
  const findingsHref = (row?: JoinRow) =>
    hasFailures(row ?? total) && (!row || row.amiName || row.cluster)
      ? href('/findings', { ...findingFiltersOf(params, row), status: 'all', since: from })
      : undefined;
  const linksOf = (row?: JoinRow) => {
    const { account, region, cluster } = row ?? {};
    const [closer, findings] = [row && closerLook(params, row), findingsHref(row)];
    return (
      <>
        {findings && <a href={findings}>Findings</a>}
        {account && region && cluster && <a href={clusterHref({ account, region, cluster })}>Cluster</a>}
        {closer && <a href={closer.href}>{closer.label}</a>}
      </>
    );
  };
  const plotted = rows.filter(stepsOf);
  const listed = rows.slice(0, MAX_TABLE_ROWS);
  const all = rows.length + omittedRows;
  const cutTo = (shown: JoinRow[]) => shown.length < all && `The worst ${shown.length} of ${count(all, noun)}. `;
  return (
    <>
      <Card
        title="Over time"
        aside={
          <small>
            {cutTo(plotted)}
            {utc(from)} to {utc(joins.to)} UTC, in steps of {duration(scales.stepMs)}
          </small>
        }
      >
        <ChartLegend scales={scales} />
        <div>
          {all > 1 && (
            <JoinSeries
              name="All launches"
              row={total}
              steps={overTime?.total ?? []}
              scales={scales}
              findings={findingFiltersOf(params)}
            >
              {linksOf()}
            </JoinSeries>
          )}
          {plotted.map((row) => (
            <JoinSeries
              key={row.key}
              name={nameOf(row)}
              row={row}
              steps={stepsOf(row) ?? []}
              scales={scalesOf(joins, row)}
              findings={findingFiltersOf(params, row)}
            >
              {linksOf(row)}
            </JoinSeries>
          ))}
        </div>
      </Card>
      <Card
        title="Figures"
        aside={<small>{cutTo(listed)}A mark is a difference beyond chance, and not a cause.</small>}
      >
        <FiguresTable
          label={`Launches by ${noun}`}
          title={title}
          rows={listed.map((row) => {
            const closer = closerLook(params, row);
            return {
              key: row.key,
              name: closer ? <a href={closer.href}>{nameOf(row)}</a> : nameOf(row),
              figures: withUnrecorded(row, stepsOf(row)),
              findingsHref: findingsHref(row),
            };
          })}
        />
      </Card>
    </>
  );
}

function Rollouts({ joins, params }: Props) {
  const none = `No launches were ${mayLackRows(joins) ? 'seen' : 'recorded'} from ${utc(joins.from)} to ${utc(joins.to)} UTC.`;
  return (
    <>
      <p class="lead" role="status">
        {joins.rows.length > 0 ? verdictOf(joins) : none}
      </p>
      <BlindSpots basis={joins} place={params} />
      {joins.rows.length > 0 && <Figures joins={joins} params={params} />}
    </>
  );
}

export function RolloutsPage({ route }: { route: PageAddress }) {
  const { params } = route;
  const { by = 'ami-name' } = params;
  const state = useLoad(href('/rollouts', params), (api) => readJoins(api, { ...params, by }));
  return (
    <>
      <Title>Rollouts</Title>
      <Filters route={route} usual={USUAL_FILTERS} rare={RARE_FILTERS} />
      <div class="spread">
        <Choices
          label="By"
          choices={Object.fromEntries(Object.entries(BREAKDOWNS).map(([value, { title }]) => [value, title]))}
          current={by}
          hrefOf={(value) => href('/rollouts', { ...params, by: value })}
        />
        <Choices
          label="Range"
          choices={RANGES}
          current={params.since ? undefined : (params.hours ?? state.data?.hours?.toString())}
          hrefOf={(hours) => href('/rollouts', { ...params, hours, since: undefined, until: undefined })}
        />
      </div>
      <Loaded state={state} what="the rollouts">
        {(joins) => <Rollouts joins={joins} params={params} />}
      </Loaded>
    </>
  );
}
