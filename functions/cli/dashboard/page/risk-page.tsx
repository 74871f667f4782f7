import { collect } from '../../../../shared/api/client.js';
import { isFirm } from '../../../../shared/model/finding.js';
import type { RiskRow } from '../../../../shared/model/risk-row.js';
import { type Matchers, RISK_KIND } from '../../../../shared/model/silence.js';
import { amiLabel } from '../../../../shared/text/ami.js';
import { api } from './api.js';
import { CauseCard } from './causes.js';
import { Checks } from './evidence.js';
import { Loaded, useLoad } from './load.js';
import { Ago, Card, Title } from './parts.js';
import { RiskBadges, RiskNotes, riskNameOf, riskSummaryOf } from './risk-rows.js';
import { clusterHref, href } from './route.js';
import { SilenceDetails, SilenceForm } from './silence.js';
import { accountOf } from './words.js';

const HEADLINES: Record<RiskRow['verdict'], string> = {
  'will-fail': 'the next node will fail',
  'at-risk': 'the next node is at risk',
  unknown: 'what it launches could not be read',
  'not-judged': 'not judged',
  clear: 'preflight found no risk',
};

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
  return (
    <>
      <div>
        <p class="badges">
          <RiskBadges risk={risk} />
          <small>
            risk · <code>{id}</code>
          </small>
        </p>
        <Title isAllClear={verdict === 'clear'}>{`${riskNameOf(risk)}: ${HEADLINES[verdict]}`}</Title>
        <p class="cluster-facts">
          <a href={clusterHref(place)}>Cluster {cluster}</a>
          <span>{accountOf(risk)}</span>
          <span>{region}</span>
          {risk.team && <span>team {risk.team}</span>}
          {since && (
            <span>
              first predicted <Ago time={since} />
            </span>
          )}
          {judgedAt && (
            <span>
              judged <Ago time={judgedAt} />
            </span>
          )}
        </p>
      </div>
      <RiskNotes risk={risk} />
      <div class="pair wide-left">
        <div class="stack">
          {causes.length === 0 && <p class="lead">{riskSummaryOf(risk)}</p>}
          {causes.map((cause, i) => (
            <CauseCard
              key={i}
              cause={cause}
              title={isFirm(cause) ? (i === 0 ? 'Cause' : 'Also found') : 'Possible cause'}
            />
          ))}
        </div>
        <div class="stack side">
          {verdict === 'will-fail' && (
            <Card title={silencedBy ? 'Silenced' : 'Silence'}>
              {silencedBy ? <SilenceDetails silence={silencedBy} /> : <SilenceForm reaches={reachesOf(risk)} />}
            </Card>
          )}
          <Card title="Judgement">
            {amis && <p>It would launch {amis}.</p>}
            <p class="muted">
              To have it judged again after a fix, <a href={clusterHref(place)}>sweep its cluster</a>.
            </p>
          </Card>
          <Checks checked={[]} unchecked={risk.unchecked} />
        </div>
      </div>
    </>
  );
}

export function RiskPage({ id }: { id: string }) {
  const state = useLoad(id, () => collect(api.items<RiskRow>('/risks', { id }), 1));
  return (
    <Loaded state={state}>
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
