import { collect } from '../../../../shared/api/client.js';
import { accountLabel } from '../../../../shared/model/fleet.js';
import type { RiskRow } from '../../../../shared/model/risk-row.js';
import { type Matchers, RISK_KIND } from '../../../../shared/model/silence.js';
import { amiLabel } from '../../../../shared/text/ami.js';
import { CauseCard } from './causes.js';
import { DetailPage } from './detail-page.js';
import { Checks } from './evidence.js';
import { Loaded, useLoad } from './load.js';
import { Ago, Card, Title } from './parts.js';
import { headlineOf, RiskBadges, RiskNotes, riskNameOf, riskSummaryOf } from './risk-rows.js';
import { clusterHref, href } from './route.js';
import { SilenceCard, silenceLabelOf } from './silence-card.js';

/** Each is for risks alone: to put off a warning must not silence the outage that it foresees. */
function reachesOf({ id, account, region, cluster, causes: [cause] }: RiskRow): Record<string, Matchers> {
  return {
    'This risk': { finding: id },
    'All risks in this cluster': { account, region, cluster, kind: RISK_KIND },
    ...(cause && { 'Risks with this cause, in every cluster': { rule: cause.rule, kind: RISK_KIND } }),
  };
}

function Risk({ risk }: { risk: RiskRow }) {
  const { id, account, region, cluster = '', verdict, causes, silencedBy, since, judgedAt } = risk;
  const place = { account, region, cluster };
  const amis = risk.amis?.map((ami) => amiLabel(ami, risk.amiNames)).join(', ');
  const canBeSilenced = verdict === 'will-fail';
  return (
    <DetailPage
      badges={
        <>
          <RiskBadges risk={risk} />
          <small>
            risk · <code>{id}</code>
          </small>
        </>
      }
      title={<Title isAllClear={verdict === 'clear'}>{`${riskNameOf(risk)}: ${headlineOf(risk)}`}</Title>}
      facts={{
        Cluster: <a href={clusterHref(place)}>{cluster}</a>,
        Account: accountLabel(risk),
        Region: region,
        Team: risk.team,
        'First predicted': since && <Ago time={since} />,
        Judged: judgedAt && <Ago time={judgedAt} />,
      }}
      notices={<RiskNotes risk={risk} />}
      first={
        <>
          {causes.length === 0 && <p class="lead">{riskSummaryOf(risk)}</p>}
          {causes.map((cause, i) => (
            <CauseCard key={i} cause={cause} isFirst={i === 0} />
          ))}
        </>
      }
      toSilence={canBeSilenced ? silenceLabelOf(silencedBy) : undefined}
      side={
        <>
          {canBeSilenced && <SilenceCard silencedBy={silencedBy} reaches={reachesOf(risk)} />}
          <Card title="Judgement">
            {amis && <p>It would launch {amis}.</p>}
            <p class="muted">
              To have it judged again after a fix, <a href={clusterHref(place)}>sweep its cluster</a>.
            </p>
          </Card>
        </>
      }
    >
      <Checks checked={[]} unchecked={risk.unchecked} />
    </DetailPage>
  );
}

export function RiskPage({ id }: { id: string }) {
  const state = useLoad(`risk ${id}`, (api) => collect(api.items<RiskRow>('/risks', { id }), 1));
  return (
    <Loaded state={state} what="this risk">
      {([risk]) =>
        risk ? (
          <Risk risk={risk} />
        ) : (
          <>
            <Title>No such risk</Title>
            <p>
              There is no risk <code>{id}</code>. Its group may have been deleted.{' '}
              <a href={href('/risks')}>See all risks</a>
            </p>
          </>
        )
      }
    </Loaded>
  );
}
