import { useState } from 'preact/hooks';
import type { FindingDetail } from '../../../../shared/api/answers.js';
import { RESOLUTION_TEXTS } from '../../../../shared/model/finding.js';
import { graceText } from '../../../../shared/model/grace.js';
import { impactText } from '../../../../shared/model/impact.js';
import { api } from './api.js';
import { Boots, Causes, Changes, Checks, Events } from './evidence.js';
import { Loaded, useLoad } from './load.js';
import { Ago, Badge, Card, Table, Title } from './parts.js';
import { href } from './route.js';
import { reachesOf, SilenceDetails, SilenceForm } from './silence.js';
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
              {ami && amiNames?.[ami] && <small class="below">{amiNames[ami]}</small>}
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

function Facts({ finding }: Props) {
  const { account, accountName, region, cluster } = finding;
  const facts = {
    Cluster: <a href={href('/findings', { cluster, account, region, status: 'all' })}>{cluster}</a>,
    Group: finding.group,
    Account: accountName ? `${accountName} (${account})` : account,
    Region: region,
    Team: finding.team,
    Impact: impactText(finding),
    'Critical because': finding.criticalBecause,
    Grace: finding.grace && graceText(finding.grace),
    Predicted: finding.predicted && (
      <>
        <Ago time={finding.predicted.since} />
        <small class="below">by preflight: {finding.predicted.rule}</small>
      </>
    ),
    Began: <Ago time={finding.failingSince} />,
    Opened: <Ago time={finding.openedAt} />,
    Resolved: finding.resolvedAt && <Ago time={finding.resolvedAt} />,
  };
  return (
    <Card title="Details">
      <dl>
        {Object.entries(facts).map(([name, value]) =>
          value ? (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ) : null,
        )}
      </dl>
      <SweepButton place={finding} />
    </Card>
  );
}

const History = ({ finding: { id, history, episodes } }: Props) => (
  <Card title="History">
    <Events entries={history.toReversed().map(({ at, event, text }) => ({ at, text, note: event }))} />
    {episodes.length > 0 && <h3>Earlier episodes</h3>}
    {episodes.map(({ episode, openedAt, rule }) => (
      <p key={episode}>
        <a href={href(`/findings/${id}`, { episode: String(episode) })}>Episode {episode}</a>
        <small class="below">
          {utc(openedAt)} · {rule ?? 'cause unknown'}
        </small>
      </p>
    ))}
  </Card>
);

function Finding({ finding }: Props) {
  const { id, status, resolution, silencedBy, episode, latestEpisode, timeline } = finding;
  return (
    <>
      <div>
        <p class="badges">
          <Badge tone={status === 'open' ? finding.severity : 'resolved'}>
            {resolution && `Resolved: ${RESOLUTION_TEXTS[resolution]}`}
          </Badge>
          {silencedBy && <Badge tone="silenced" />}
          <small>
            {finding.kind} · <code>{id}</code>
          </small>
        </p>
        <Title>{`${finding.cluster} / ${finding.group}: ${finding.summary}`}</Title>
      </div>
      {episode < latestEpisode && (
        <p class="notice">
          This is episode {episode} of {latestEpisode}. <a href={href(`/findings/${id}`)}>See the latest</a>
        </p>
      )}
      <div class="pair wide-left">
        <div class="stack">
          <Boots boots={finding.boots} />
          <Causes finding={finding} />
          <Changes changes={finding.changes} amiNames={finding.amiNames} />
          <Card title="Timeline" aside={<small>UTC</small>}>
            {timeline.length === 0 && <p class="muted">No events were seen.</p>}
            <Events
              entries={timeline.map(({ at, text, source, instance }) => ({
                at,
                text,
                note: instance && !text.includes(instance) ? `${source} · ${instance}` : source,
              }))}
            />
          </Card>
          <Instances finding={finding} />
        </div>
        <div class="stack side">
          <Facts finding={finding} />
          {status === 'open' && (
            <Card title={silencedBy ? 'Silenced' : 'Silence'}>
              {silencedBy ? <SilenceDetails silence={silencedBy} /> : <SilenceForm reaches={reachesOf(finding)} />}
            </Card>
          )}
          <Checks checked={finding.checked} unchecked={finding.unchecked} />
          <History finding={finding} />
        </div>
      </div>
    </>
  );
}

export function FindingPage({ id, episode }: { id: string; episode?: string }) {
  const state = useLoad(`${id} ${episode}`, () => api.get<FindingDetail>(`/findings/${id}`, { episode }));
  return <Loaded state={state}>{(finding) => <Finding finding={finding} />}</Loaded>;
}
