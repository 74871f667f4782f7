import type { CoverageRow } from '../../../../shared/api/answers.js';
import { readCoverage } from '../../../../shared/api/gaps.js';
import { isGap } from '../../../../shared/model/coverage.js';
import { accountLabel } from '../../../../shared/model/fleet.js';
import { count } from '../../../../shared/text/words.js';
import { OpenFindings, ResolvedFindings } from './cluster-findings.js';
import { ClusterGroups } from './cluster-groups.js';
import { type ClusterReads, useCluster } from './cluster-reader.js';
import { ClusterSilences } from './cluster-silences.js';
import { CoverageUnread } from './coverage-caveat.js';
import { DetailPage } from './detail-page.js';
import { Gap } from './gap.js';
import { Loaded, useIsOutOfDate, useLoad } from './load.js';
import { Ago, Badge, Card, SeeAll, Title } from './parts.js';
import { needsALook, RiskRows } from './risk-rows.js';
import { ChartLegend } from './rollout-chart.js';
import { BlindSpots } from './rollout-figures.js';
import { launchFilterOf } from './rollout-reader.js';
import { scalesOf } from './rollout-scales.js';
import { JoinSeries } from './rollout-series.js';
import { type ClusterPlace, clusterHref, href, type PageAddress, type Params } from './route.js';
import { SweepButton } from './sweep.js';
import { accountOf, utc } from './words.js';

type Props = { reads: ClusterReads };

const MAX_RISKS_SHOWN = 5;

function factsOf({ place: { account, region }, coverage }: ClusterReads) {
  const row = coverage.data?.find((each) => each.cluster) ?? coverage.data?.[0];
  return {
    Account: accountLabel(row ?? { account }),
    Region: region,
    Team: row?.team,
    Type: row?.flavour,
    [row?.status === 'blind' ? 'Last tried' : 'Last swept']:
      row && (row.sweptAt ? <Ago time={row.sweptAt} /> : 'never'),
  };
}

function Coverage({ reads: { coverage } }: Props) {
  const { data: rows, error } = coverage;
  const isOutOfDate = useIsOutOfDate();
  if (!rows) return <CoverageUnread error={error} />;
  return (
    <section class="stack" aria-label="Coverage">
      {!rows.some(({ cluster }) => cluster) && (
        <p class="lead">The clusters of this account and region are not known, so this one is not being checked.</p>
      )}
      {rows.map((row) =>
        isGap(row) ? (
          <div key={`${row.region}/${row.cluster}`} class="rows">
            <Gap row={row} />
          </div>
        ) : (
          <p key={row.cluster}>
            {isOutOfDate ? 'When last read:' : <Badge tone="full" />} {count(row.instances, 'instance')} running,{' '}
            {row.matched} matched to Nodes.
          </p>
        ),
      )}
    </section>
  );
}

function Risks({ reads: { place, risks } }: Props) {
  return (
    <Card isList title="Risks" aside={<a href={href('/risks', { ...place, verdict: 'all' })}>All verdicts</a>}>
      <Loaded state={risks} what="its risks">
        {(all) => {
          const rows = all.filter(needsALook);
          if (all.length === 0) return <p class="muted">Preflight has found no group to judge here.</p>;
          const [oldest] = all.flatMap(({ judgedAt }) => judgedAt ?? []).sort();
          const partly = all.filter(({ unchecked }) => unchecked.length > 0).length;
          return (
            <>
              {rows.length === 0 && (
                <p class="muted">
                  Preflight judged {count(all.length, 'group')} {oldest && <Ago time={oldest} />}, and found no risk.
                  {partly > 0 && ` In ${partly}, some checks could not run.`}
                </p>
              )}
              <RiskRows risks={rows.slice(0, MAX_RISKS_SHOWN)} unfolded={0} />
              {rows.length > MAX_RISKS_SHOWN && (
                <SeeAll shown={MAX_RISKS_SHOWN} total={rows.length} to={href('/risks', place)} />
              )}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

function JoinFigures({ reads: { place, joins } }: Props) {
  return (
    <Card title="Joins" aside={<a href={href('/rollouts', launchFilterOf(place))}>By AMI, type and zone</a>}>
      <Loaded state={joins} what="its join figures">
        {(data) => {
          const { total, overTime, from } = data;
          const scales = scalesOf(data);
          const since = `since ${utc(from)} UTC`;
          return (
            <>
              <BlindSpots basis={{ ...data, missingClusters: [] }} place={place} />
              {total.launched === 0 ? (
                <p class="muted">No launches were recorded {since}.</p>
              ) : (
                <>
                  <ChartLegend scales={scales} />
                  <JoinSeries
                    name={`Launches ${since}`}
                    row={total}
                    steps={overTime?.total ?? []}
                    scales={scales}
                    findings={place}
                  />
                </>
              )}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

/** The clusters that an address may have meant. */
function Namesakes({ wanted }: { wanted: Params }) {
  const { cluster } = wanted;
  const state = useLoad(`namesakes ${cluster}`, async (api) => (cluster ? readCoverage(api, { cluster }) : []));
  const linkTo = ({ account, region, ...row }: CoverageRow) =>
    row.cluster && (
      <li key={`${account}/${region}`}>
        <a href={clusterHref({ account, region, cluster: row.cluster })}>
          {row.cluster} in {accountOf({ account, ...row })}, {region}
        </a>
      </li>
    );
  return (
    <>
      <Loaded state={state} what="the clusters of this name">
        {(rows) => <ul aria-label="Clusters of this name">{rows.map(linkTo)}</ul>}
      </Loaded>
      <a href={href('/coverage')}>See all clusters</a>
    </>
  );
}

/** A cluster that was deleted still has its findings. */
const UnknownCluster = ({ reads }: Props) => (
  <>
    <Title>No such cluster</Title>
    <p>
      Rollcall knows no cluster <b>{reads.place.cluster}</b> in account {reads.place.account}, {reads.place.region}. It
      may be deleted, opted out or newer than the last sweep, or that account and region may not be audited.
    </p>
    <Namesakes wanted={reads.place} />
    {Boolean(reads.open.data?.findings.length) && <OpenFindings reads={reads} />}
    {Boolean(reads.resolved.data?.findings.length) && <ResolvedFindings reads={reads} />}
  </>
);

function Cluster({ place }: { place: ClusterPlace }) {
  const reads = useCluster(place);
  if (reads.coverage.data?.length === 0) return <UnknownCluster reads={reads} />;
  return (
    <>
      <DetailPage
        title={<Title>{place.cluster}</Title>}
        facts={factsOf(reads)}
        actions={<SweepButton place={place} />}
        first={
          <>
            <Coverage reads={reads} />
            <OpenFindings reads={reads} />
          </>
        }
        toSilence="Silence…"
        side={<ClusterSilences reads={reads} />}
      >
        <Risks reads={reads} />
        <ResolvedFindings reads={reads} />
      </DetailPage>
      <ClusterGroups reads={reads} />
      <JoinFigures reads={reads} />
    </>
  );
}

export function ClusterPage({ route: { params } }: { route: PageAddress }) {
  const { account, region, cluster } = params;
  if (account && region && cluster) {
    const place = { account, region, cluster };
    return <Cluster key={clusterHref(place)} place={place} />;
  }
  return (
    <>
      <Title>Which cluster?</Title>
      <p>The address of a cluster needs its account, its region and its name.</p>
      <Namesakes wanted={params} />
    </>
  );
}
