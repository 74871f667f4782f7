import { useEffect, useState } from 'preact/hooks';
import type { Summary } from '../../../../shared/api/answers.js';
import { type ApiClient, collect } from '../../../../shared/api/client.js';
import { GAP_LEVELS, type GapRows, gapsOf, levelOf } from '../../../../shared/api/gaps.js';
import { SEVERITIES } from '../../../../shared/model/finding.js';
import { clusterKey } from '../../../../shared/model/fleet.js';
import { type RiskRow, worstRiskFirst } from '../../../../shared/model/risk-row.js';
import { HOUR_MS } from '../../../../shared/model/time.js';
import { groupBy } from '../../../../shared/text/group-by.js';
import { count } from '../../../../shared/text/words.js';
import { CoverageUnread, useCoverage } from './coverage-caveat.js';
import { FindingRows } from './finding-rows.js';
import { type FindingList, openFindingsReader } from './findings-reader.js';
import { type ClusterRow, type FleetOverview, fleetOf, headlineOf } from './fleet.js';
import { Gaps } from './gap.js';
import { Loaded, LoadFailure, type Loading, useIsOutOfDate, useLoad } from './load.js';
import { Badge, Card, SeeAll, Title } from './parts.js';
import { RiskRows } from './risk-rows.js';
import { clusterHref, href, type PageAddress } from './route.js';
import { Trend } from './trend.js';
import { placeText, TONES, type Tone } from './words.js';

const MAX_FINDINGS = 20;
const MAX_GAPS = 10;
const MAX_RISKS = 5;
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
        <SeeAll shown={list.findings.length} total={isCut ? undefined : open.total} to={href('/findings')} />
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
      {gaps.length > MAX_GAPS && <SeeAll shown={MAX_GAPS} total={gaps.length} to={href('/coverage')} />}
    </Card>
  );
}

/** One whose failure has begun is among the findings. */
function Risks({ risks }: { risks: Loading<RiskRow[]> }) {
  if (!risks.data) return <LoadFailure state={risks} what="the risks" />;
  const coming = risks.data.filter(({ finding }) => !finding).sort(worstRiskFirst);
  if (coming.length === 0) return null;
  return (
    <Card title="Risks" aside={<a href={href('/risks')}>All risks</a>} isList>
      <RiskRows risks={coming.slice(0, MAX_RISKS)} unfolded={0} />
      {coming.length > MAX_RISKS && <SeeAll shown={MAX_RISKS} total={coming.length} to={href('/risks')} />}
    </Card>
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

function Quiet({ quiet, risks = [] }: { quiet: ClusterRow[]; risks?: RiskRow[] }) {
  if (useIsOutOfDate() || quiet.length === 0) return null;
  const risky = new Set(risks.map(({ account, region, cluster = '' }) => clusterKey({ account, region, cluster })));
  return (
    <Card title="Fully covered, no open findings" aside={<small>{count(quiet.length, 'cluster')}</small>}>
      <div class="chips">
        {groupBy(quiet, ({ cluster }) => cluster).flatMap((namesakes) =>
          namesakes.map((each) => {
            const where = placeText(each);
            const hasRisk = risky.has(clusterKey(each));
            return (
              <a key={clusterHref(each)} href={clusterHref(each)} title={where} class={hasRisk ? 'warning' : 'full'}>
                {each.cluster}
                {namesakes.length > 1 && <small> {where}</small>}
                {hasRisk && <small> has a risk</small>}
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
    <div class={shared.length > 0 ? 'pair' : undefined}>
      <Trend summary={summary} hours={hours} severity={SEVERITIES.find((each) => each === severity)} />
      {shared.length > 0 && <SharedCauses causes={shared} />}
    </div>
  );
}

/** Without a chosen range, a day; or an hour while that is all there is. */
async function loadSummary(api: ApiClient, chosen?: string): Promise<{ summary: Summary; hours: string }> {
  const hours = chosen ?? '24';
  const summary = await api.get<Summary>('/summary', { hours });
  const isNew = Date.parse(summary.at) - Date.parse(summary.trend.auditedSince ?? '') < HOUR_MS;
  return !chosen && isNew ? loadSummary(api, '1') : { summary, hours };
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
  const findings = useLoad('worst findings', (api) => openFindingsReader(api, {})(MAX_FINDINGS));
  const coverage = useCoverage();
  // The page stays up while another range loads, so that the focus and the scroll position do too.
  const past = useLoad('summary', (api) => loadSummary(api, params.hours), { extent: params.hours });
  const risks = useLoad('failing risks', (api) => collect(api.items<RiskRow>('/risks', { verdict: 'will-fail' })));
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
        {seen && <Quiet quiet={seen.quiet} risks={risks.data} />}
      </>
    );
  }
  if (findings.error && !findings.data) {
    const gaps = gapsOf(coverage.data ?? []);
    return (
      <>
        <Title>Open findings are not known</Title>
        <LoadFailure state={findings} what="the findings" />
        {gaps.length > 0 && <NotCovered gaps={gaps} />}
        {risks.data && <Risks risks={risks} />}
      </>
    );
  }
  return (
    <Loaded state={isReady || !findings.data ? findings : {}} what="the findings">
      {show}
    </Loaded>
  );
}
