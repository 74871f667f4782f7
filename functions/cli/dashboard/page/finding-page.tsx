import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { FindingDetail } from '../../../../shared/api/answers.js';
import { isAllClear } from '../../../../shared/model/alert.js';
import { startOf } from '../../../../shared/model/failure-start.js';
import { RESOLUTION_TEXTS } from '../../../../shared/model/finding.js';
import { accountLabel } from '../../../../shared/model/fleet.js';
import { graceText } from '../../../../shared/model/grace.js';
import { findingImpactText } from '../../../../shared/model/impact.js';
import { setApartTexts } from '../../../../shared/model/pattern.js';
import { nothingUncheckedText } from '../../../../shared/model/unknowns.js';
import { api } from './api.js';
import { MainCause, OtherCauses } from './causes.js';
import { Boots, Changes, Checks, Events, Timeline } from './evidence.js';
import { LastSeenNotice } from './last-seen.js';
import { Loaded, useLoad } from './load.js';
import { Ago, Badge, Card, Table, Title } from './parts.js';
import { clusterHref, href } from './route.js';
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

const Facts = ({ facts }: { facts: Record<string, ComponentChildren> }) => (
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
);

/** Where it is and how bad, and what can be done from here. On a phone the silence form is below the cause. */
function Heading({ finding, onSilence }: Props & { onSilence(): void }) {
  const { id, status, resolution, silencedBy, cluster, group } = finding;
  const start = startOf(finding);
  return (
    <div class="finding-heading">
      <p class="badges">
        <Badge tone={status === 'open' ? finding.severity : 'resolved'}>
          {resolution && `${isAllClear(finding) ? 'Resolved' : 'Closed'}: ${RESOLUTION_TEXTS[resolution]}`}
        </Badge>
        {silencedBy && <Badge tone="silenced" />}
        <small>
          {finding.kind} · <code>{id}</code>
        </small>
      </p>
      <Title>{`${cluster} / ${group}: ${finding.summary}`}</Title>
      <Facts
        facts={{
          Cluster: <a href={clusterHref(finding)}>{cluster}</a>,
          Account: accountLabel(finding),
          Region: finding.region,
          Impact: findingImpactText(finding),
          [start.label]: <Ago time={start.at} />,
        }}
      />
      <div class="finding-actions">
        {status === 'open' && (
          <button type="button" class="to-silence" onClick={onSilence}>
            {silencedBy ? 'See the silence' : 'Silence…'}
          </button>
        )}
        <SweepButton place={finding} />
      </div>
    </div>
  );
}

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
                by preflight, as a <a href={href('/risks', { id: predicted.risk })}>risk</a>: {predicted.rule}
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
        <a href={href(`/findings/${id}`, { episode: String(episode) })}>Episode {episode}</a>
        <small class="below">
          {utc(openedAt)} · {rule ?? 'cause unknown'}
        </small>
      </p>
    ))}
  </Card>
);

function Finding({ finding }: Props) {
  const { id, status, silencedBy, episode, latestEpisode } = finding;
  const side = useRef<HTMLDivElement>(null);
  function goToSilence() {
    side.current?.scrollIntoView();
    side.current?.querySelector<HTMLElement>('select, input, button')?.focus({ preventScroll: true });
  }
  return (
    <>
      <Heading finding={finding} onSilence={goToSilence} />
      {status === 'open' && <LastSeenNotice finding={finding} />}
      {episode < latestEpisode && (
        <p class="notice">
          This is episode {episode} of {latestEpisode}. <a href={href(`/findings/${id}`)}>See the latest</a>
        </p>
      )}
      <div class="finding">
        <MainCause finding={finding} />
        <div class="stack side" ref={side}>
          {status === 'open' && (
            <Card title={silencedBy ? 'Silenced' : 'Silence'}>
              {silencedBy ? <SilenceDetails silence={silencedBy} /> : <SilenceForm reaches={reachesOf(finding)} />}
            </Card>
          )}
          <Details finding={finding} />
        </div>
        <div class="stack">
          <OtherCauses finding={finding} />
          <Boots finding={finding} />
          <Changes finding={finding} />
          <Timeline finding={finding} />
          <Instances finding={finding} />
          <Checks checked={finding.checked} unchecked={finding.unchecked} whenNone={nothingUncheckedText(finding)} />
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
