import { useEffect, useState } from 'preact/hooks';
import type { Summary } from '../../../../shared/api/answers.js';
import { collect } from '../../../../shared/api/client.js';
import { GAP_LEVELS, type GapRows, levelOf } from '../../../../shared/api/gaps.js';
import { SEVERITIES } from '../../../../shared/model/finding.js';
import type { RiskRow } from '../../../../shared/model/risk-row.js';
import { HOUR_MS } from '../../../../shared/model/time.js';
import { groupBy } from '../../../../shared/text/group-by.js';
import { count, listOf } from '../../../../shared/text/words.js';
import { api } from './api.js';
import { CoverageUnread, useCoverage } from './coverage-caveat.js';
import { FindingRows } from './finding-rows.js';
import { type FindingList, openFindingsReader } from './findings-reader.js';
import { type ClusterRow, type FleetOverview, fleetOf, headlineOf } from './fleet.js';
import { Gaps } from './gap.js';
import { Loaded, type Loading, useIsOutOfDate, useLoad } from './load.js';
import { Badge, Card, Title } from './parts.js';
import { clusterHref, href, type PageAddress } from './route.js';
import { Trend } from './trend.js';
import { accountOf, TONES, type Tone } from './words.js';

const MAX_FINDINGS = 20;
const MAX_GAPS = 10;
const MAX_CAUSES = 6;
/** The page appears in one piece, unless one of its reads holds up the findings for longer than this. */
const WAIT_FOR_ALL_MS = 3000;

const Figure = ({ tone, value, to }: { tone: Tone; value: number; to: string }) =>
  value > 0 ? (
    <a class="figure" href={to}>
      <Badge tone={tone}>{`${value} ${TONES[tone].title.toLowerCase().replace('aws', 'AWS')}`}</Badge>
    </a>
  ) : null;

function OpenFindings({ list, fleet: { open, isCut } }: { list: FindingList; fleet: FleetOverview }) {
  const figures = (
    <span class="figures">
      {SEVERITIES.map((severity) => (
        <Figure key={severity} tone={severity} value={open[severity]} to={href('/findings', { severity })} />
      ))}
      {open.silenced > 0 && <small>of which {open.silenced} silenced</small>}
    </span>
  );
  return (
    <Card title="Open findings" aside={figures} isList>
      <FindingRows findings={list.findings} />
      {list.hasMore && (
        <p class="more">
          These are the worst {list.findings.length}
          {!isCut && ` of ${open.total}`}. <a href={href('/findings')}>See them all</a>
        </p>
      )}
    </Card>
  );
}

function NotCovered({ gaps }: { gaps: GapRows[] }) {
  const figures = (
    <span class="figures">
      {GAP_LEVELS.map((status) => {
        const value = gaps.filter(([row]) => levelOf(row) === status).length;
        return <Figure key={status} tone={status} value={value} to={href('/coverage', { status })} />;
      })}
    </span>
  );
  return (
    <Card title="Not fully covered" aside={figures} isList>
      <Gaps gaps={gaps.slice(0, MAX_GAPS)} isOpen={false} />
      {gaps.length > MAX_GAPS && (
        <p class="more">
          These are the worst {MAX_GAPS} of {gaps.length}. <a href={href('/coverage')}>See them all</a>
        </p>
      )}
    </Card>
  );
}

function Risks({ risks: { data, error } }: { risks: Loading<RiskRow[]> }) {
  if (!data) return error ? <p class="caveat">Risks could not be read. {error}</p> : null;
  if (data.length === 0) return null;
  const groups = listOf(data.map(({ cluster, group }) => `${cluster} / ${group}`));
  return (
    <p class="caveat warning">
      The next node will fail in <a href={href('/risks')}>{count(data.length, 'group')}</a>: {groups}.
    </p>
  );
}

/** One fix may serve many rows of the list. */
const SharedCauses = ({ causes }: Pick<Summary, 'causes'>) => (
  <Card
    title="Causes in several clusters"
    aside={causes.length > MAX_CAUSES && <small>{`worst ${MAX_CAUSES} of ${causes.length}`}</small>}
  >
    <ul class="causes">
      {causes.slice(0, MAX_CAUSES).map(({ rule, clusters, worstClusters }) => (
        <li key={rule}>
          <a href={href('/findings', { rule: rule ?? undefined })}>{rule}</a>
          <small class="below">
            {worstClusters.map(({ cluster }) => cluster).join(', ')}
            {clusters > worstClusters.length && ` and ${clusters - worstClusters.length} more`}
          </small>
        </li>
      ))}
    </ul>
  </Card>
);

function Quiet({ quiet }: { quiet: ClusterRow[] }) {
  if (useIsOutOfDate() || quiet.length === 0) return null;
  return (
    <Card title="Fully covered, no open findings" aside={<small>{count(quiet.length, 'cluster')}</small>}>
      <div class="chips">
        {groupBy(quiet, ({ cluster }) => cluster).flatMap((namesakes) =>
          namesakes.map((each) => {
            const where = `${accountOf(each)} · ${each.region}`;
            return (
              <a key={clusterHref(each)} href={clusterHref(each)} title={where}>
                {each.cluster}
                {namesakes.length > 1 && <small> {where}</small>}
              </a>
            );
          }),
        )}
      </div>
    </Card>
  );
}

function Past({ summary, hours, severity }: { summary: Summary; hours: string; severity?: string }) {
  // An older stack does not name a cause's clusters.
  const shared = summary.causes.filter(({ rule, clusters, worstClusters }) => rule && clusters > 1 && worstClusters);
  return (
    <div class={shared.length > 0 ? 'pair wide-left' : undefined}>
      <Trend summary={summary} hours={hours} severity={SEVERITIES.find((each) => each === severity)} />
      {shared.length > 0 && <SharedCauses causes={shared} />}
    </div>
  );
}

/** Without a chosen range, a day; or an hour while that is all there is. */
async function loadSummary(chosen?: string): Promise<{ summary: Summary; hours: string }> {
  const hours = chosen ?? '24';
  const summary = await api.get<Summary>('/summary', { hours });
  const isNew = Date.parse(summary.at) - Date.parse(summary.trend.auditedSince ?? '') < HOUR_MS;
  return !chosen && isNew ? loadSummary('1') : { summary, hours };
}

function useHasWaited(ms: number): boolean {
  const [hasWaited, setHasWaited] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setHasWaited(true), ms);
    return () => clearTimeout(timer);
  }, []);
  return hasWaited;
}

export function OverviewPage({ route: { params } }: { route: PageAddress }) {
  const findings = useLoad('findings', () => openFindingsReader(api, {})(MAX_FINDINGS));
  const coverage = useCoverage();
  // The page stays up while another range loads, so that the focus and the scroll position do too.
  const past = useLoad('summary', () => loadSummary(params.hours), params.hours);
  const risks = useLoad('risks', () => collect(api.items<RiskRow>('/risks', { verdict: 'will-fail' })));
  const isReady = useHasWaited(WAIT_FOR_ALL_MS) || [coverage, past, risks].every(({ data, error }) => data || error);

  function show(list: FindingList) {
    const fleet = fleetOf(list, past.data?.summary, coverage.data);
    const { seen, isUnaudited, brokenCount } = fleet;
    const title = <Title isAllClear={brokenCount === 0}>{headlineOf(fleet, coverage.error)}</Title>;
    if (isUnaudited) {
      return (
        <>
          {title}
          <p class="empty">
            The first accounts appear a few minutes after deployment. If they do not, run <code>rollcall doctor</code>.
          </p>
        </>
      );
    }
    return (
      <>
        {title}
        {list.isPartial && (
          <p class="notice">Too many findings are open to read them all. Some are missing here, and may be worse.</p>
        )}
        {!seen && <CoverageUnread error={coverage.error} />}
        {list.findings.length > 0 && <OpenFindings list={list} fleet={fleet} />}
        {seen && seen.gaps.length > 0 && <NotCovered gaps={seen.gaps} />}
        <Risks risks={risks} />
        <Loaded state={past} what="the chart">
          {(loaded) => <Past {...loaded} severity={params.severity} />}
        </Loaded>
        {seen && <Quiet quiet={seen.quiet} />}
      </>
    );
  }
  return <Loaded state={isReady || !findings.data ? findings : {}}>{show}</Loaded>;
}
