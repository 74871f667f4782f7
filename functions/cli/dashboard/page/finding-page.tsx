import { useState } from 'preact/hooks';
import type { FindingDetail } from '../../../../shared/api/answers.js';
import { isAllClear } from '../../../../shared/model/alert.js';
import { startOf } from '../../../../shared/model/failure-start.js';
import { firmCause, RESOLUTION_TEXTS } from '../../../../shared/model/finding.js';
import { accountLabel } from '../../../../shared/model/fleet.js';
import { graceText } from '../../../../shared/model/grace.js';
import { findingImpactText } from '../../../../shared/model/impact.js';
import { setApartTexts } from '../../../../shared/model/pattern.js';
import type { Matchers } from '../../../../shared/model/silence.js';
import { nothingUncheckedText } from '../../../../shared/model/unknowns.js';
import { MainCause, OtherCauses } from './causes.js';
import { DetailPage, Facts } from './detail-page.js';
import { Boots, Changes, Checks, Events, Timeline } from './evidence.js';
import { LastSeenNotice } from './last-seen.js';
import { Loaded, useLoad } from './load.js';
import { Ago, Badge, Card, Table, Title } from './parts.js';
import { clusterHref, findingHref, href, riskHref } from './route.js';
import { SilenceCard, silenceLabelOf } from './silence-card.js';
import { SweepButton } from './sweep.js';
import { utc } from './words.js';

type Props = { finding: FindingDetail };

const FIRST_INSTANCES = 8;

function Instances({ finding: { instances, instanceCount, amiNames } }: Props) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? instances : instances.slice(0, FIRST_INSTANCES);
  if (instances.length === 0) return null;
  return (
    <Card
      title="Instances"
      aside={<small>{shown.length < instanceCount && `${shown.length} of ${instanceCount}`}</small>}
    >
      <Table titles={['Instance', 'State', 'Launched', 'Type', 'AMI', 'Subnet']}>
        {shown.map(({ id, node, state, launchedAt, type, ami, subnet }) => (
          <tr key={id}>
            <td>
              <code>{id}</code>
              {node && <small class="below">{node}</small>}
            </td>
            <td>{state}</td>
            <td>{launchedAt && <Ago time={launchedAt} />}</td>
            <td>{type}</td>
            <td>
              {ami && <a href={href('/findings', { ami, status: 'all' })}>{ami}</a>}
              {ami && amiNames?.[ami] && <small class="below ami-name">{amiNames[ami]}</small>}
            </td>
            <td>{subnet}</td>
          </tr>
        ))}
      </Table>
      {shown.length < instances.length && (
        <button type="button" onClick={() => setShowsAll(true)}>
          Show {instances.length}
        </button>
      )}
    </Card>
  );
}

function reachesOf(finding: FindingDetail): Record<string, Matchers> {
  const { id, account, region, cluster, group } = finding;
  const rule = firmCause(finding)?.rule;
  return {
    'This finding': { finding: id },
    'This group': { account, region, cluster, group },
    'This cluster': { account, region, cluster },
    ...(rule && { 'This cause, in every cluster': { rule } }),
  };
}

const Badges = ({ finding }: Props) => {
  const { id, kind, status, severity, resolution, silencedBy } = finding;
  return (
    <>
      <Badge tone={status === 'open' ? severity : 'resolved'}>
        {resolution && `${isAllClear(finding) ? 'Resolved' : 'Closed'}: ${RESOLUTION_TEXTS[resolution]}`}
      </Badge>
      {silencedBy && <Badge tone="silenced" />}
      <small>
        {kind} · <code>{id}</code>
      </small>
    </>
  );
};

function Details({ finding }: Props) {
  const { account, region, cluster, predicted, resolvedAt } = finding;
  return (
    <Card title="Details">
      <Facts
        facts={{
          Group: finding.group,
          Team: finding.team,
          [resolvedAt ? 'Was critical because' : 'Critical because']: finding.criticalBecause,
          'In common': setApartTexts((name) => finding.setApartBy?.[name]).join(' '),
          Grace: finding.grace && graceText(finding.grace),
          Predicted: predicted && (
            <>
              <Ago time={predicted.since} />
              <small class="below">
                by preflight, as a <a href={riskHref(predicted.risk)}>risk</a>: {predicted.rule}
              </small>
            </>
          ),
          Opened: <Ago time={finding.openedAt} />,
          Ended: resolvedAt && <Ago time={resolvedAt} />,
        }}
      />
      <a href={href('/findings', { cluster, account, region, status: 'all' })}>All findings of this cluster</a>
    </Card>
  );
}

const History = ({ finding: { id, history, episodes } }: Props) => (
  <Card title="History">
    <Events entries={history.toReversed().map(({ at, event, text }) => ({ at, text, note: event }))} />
    {episodes.length > 0 && <h3>Earlier episodes</h3>}
    {episodes.map(({ episode, openedAt, rule }) => (
      <p key={episode}>
        <a href={findingHref(id, { episode: String(episode) })}>Episode {episode}</a>
        <small class="below">
          {utc(openedAt)} · {rule ?? 'cause unknown'}
        </small>
      </p>
    ))}
  </Card>
);

function Finding({ finding }: Props) {
  const { id, cluster, silencedBy, episode, latestEpisode } = finding;
  const isOpen = finding.status === 'open';
  const start = startOf(finding);
  return (
    <DetailPage
      badges={<Badges finding={finding} />}
      title={<Title>{`${cluster} / ${finding.group}: ${finding.summary}`}</Title>}
      facts={{
        Cluster: <a href={clusterHref(finding)}>{cluster}</a>,
        Account: accountLabel(finding),
        Region: finding.region,
        Impact: findingImpactText(finding),
        [start.label]: <Ago time={start.at} />,
      }}
      actions={<SweepButton place={finding} />}
      notices={
        <>
          {isOpen && <LastSeenNotice finding={finding} />}
          {episode < latestEpisode && (
            <p class="notice">
              This is episode {episode} of {latestEpisode}. <a href={findingHref(id)}>See the latest</a>
            </p>
          )}
        </>
      }
      first={<MainCause finding={finding} />}
      toSilence={isOpen ? silenceLabelOf(silencedBy) : undefined}
      side={
        <>
          {isOpen && <SilenceCard silencedBy={silencedBy} reaches={reachesOf(finding)} />}
          <Details finding={finding} />
        </>
      }
    >
      <OtherCauses finding={finding} />
      <Boots finding={finding} />
      <Changes finding={finding} />
      <Timeline finding={finding} />
      <Instances finding={finding} />
      <Checks checked={finding.checked} unchecked={finding.unchecked} whenNone={nothingUncheckedText(finding)} />
      <History finding={finding} />
    </DetailPage>
  );
}

export function FindingPage({ id, episode }: { id: string; episode?: string }) {
  const state = useLoad(`finding ${id} ${episode}`, (api) => api.get<FindingDetail>(`/findings/${id}`, { episode }));
  return (
    <Loaded state={state} what="this finding">
      {(finding) => <Finding finding={finding} />}
    </Loaded>
  );
}
