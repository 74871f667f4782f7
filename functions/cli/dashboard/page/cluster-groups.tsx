import type { ComponentChildren } from 'preact';
import { isGap } from '../../../../shared/model/coverage.js';
import { hidesLaunches } from '../../../../shared/rollouts/blind-spots.js';
import { count } from '../../../../shared/text/words.js';
import { type ClusterReads, groupNamesOf } from './cluster-reader.js';
import { LoadFailure, type Loading, useIsOutOfDate } from './load.js';
import { Badge, Card } from './parts.js';
import { needsALook, RiskBadges } from './risk-rows.js';
import { Differences, outcomesText, timeText, withUnrecorded } from './rollout-figures.js';
import { findingHref, riskHref } from './route.js';
import { utc } from './words.js';

const TITLES = ['Running', 'AMI', 'Launches', 'Next node', 'Open findings'] as const;

/** An empty cell would read as nothing wrong, so each says what it lacks. */
function Cell<T>(props: {
  title: (typeof TITLES)[number];
  state: Loading<T>;
  none: string;
  of(data: T): ComponentChildren[];
}) {
  const { data, error } = props.state;
  const lines = data === undefined ? [] : props.of(data);
  const lack = data === undefined ? (error ? 'not read' : 'reading…') : props.none;
  return (
    <td data-title={props.title}>
      <div>{lines.length > 0 ? lines.map((line, i) => <div key={i}>{line}</div>) : <small>{lack}</small>}</div>
    </td>
  );
}

function Group({ name, reads }: { name: string; reads: ClusterReads }) {
  const { coverage, open, risks, inventory, joins } = reads;
  const isOutOfDate = useIsOutOfDate();
  const own = <Row extends { group?: string }>(rows: Row[] = []) => rows.filter(({ group }) => group === name);
  const stock = own(inventory.data?.rows);
  const sumOf = (count: 'running' | 'working') => stock.reduce((sum, row) => sum + row[count], 0);
  const [running, working] = [sumOf('running'), sumOf('working')];
  const isUnseen = inventory.data?.blindSpots.some(hidesLaunches);
  // Settings that look right do not promise a join where launches are failing.
  const isFailing = own(open.data?.findings).length > 0;
  const [risk] = own(risks.data);
  const team = risk?.team && `team ${risk.team}`;
  const isVerified = inventory.data?.blindSpots.length === 0;
  const stateText = working === running ? 'all working' : isVerified ? `${working} seen to work` : 'not verified';
  return (
    <tr>
      <th scope="row">
        {name}
        <small class="below">{[risk?.groupType, team].filter(Boolean).join(' · ')}</small>
      </th>
      <Cell
        title="Running"
        state={inventory}
        none={isUnseen ? 'not known' : 'none'}
        of={() =>
          running > 0
            ? [running, <small key="state">{isUnseen || isOutOfDate ? 'when last seen' : stateText}</small>]
            : []
        }
      />
      <Cell
        title="AMI"
        state={inventory}
        none={isUnseen ? 'not known' : 'none running'}
        of={() => [
          ...stock.map(({ ami, amiName, running }) => (
            <span key={ami} title={ami}>
              {amiName ?? ami} {stock.length > 1 && <small>× {running}</small>}
            </span>
          )),
          ...(risk?.amis ?? [])
            .filter((ami) => !stock.some((row) => row.ami === ami))
            .map((ami) => <small key={ami}>next: {risk?.amiNames?.[ami] ?? ami}</small>),
        ]}
      />
      <Cell
        title="Launches"
        state={joins}
        none="none recorded"
        of={({ rows, overTime }) =>
          own(rows).flatMap((row) => [
            outcomesText(withUnrecorded(row, overTime?.rows.find(({ key }) => key === row.key)?.steps)),
            <small key="time">
              {row.p50Seconds !== undefined && `median ${timeText(row.p50Seconds)} `}
              <Differences differs={row.differs} />
            </small>,
          ])
        }
      />
      <Cell
        title="Next node"
        state={risks}
        none="not judged"
        of={(rows) =>
          own(rows).map((row) => (
            <a key={row.id} href={riskHref(row.id ?? '')}>
              {isFailing && !needsALook(row) ? 'no cause found' : <RiskBadges risk={row} />}
              {row.verdict === 'clear' && row.unchecked.length > 0 && <small class="below">partly checked</small>}
            </a>
          ))
        }
      />
      <Cell
        title="Open findings"
        state={open}
        none={open.data?.isCut || isOutOfDate || !coverage.data || coverage.data.some(isGap) ? 'none seen' : 'none'}
        of={({ findings }) =>
          own(findings).map(({ id, severity, kind, silencedBy }) => (
            <a key={id} href={findingHref(id)}>
              <Badge tone={severity} /> {silencedBy && <Badge tone="silenced" />} {kind}
            </a>
          ))
        }
      />
    </tr>
  );
}

export function ClusterGroups({ reads }: { reads: ClusterReads }) {
  const { open, risks, inventory, joins } = reads;
  const troubled = [...(open.data?.findings ?? []), ...(risks.data?.filter(({ causes }) => causes.length > 0) ?? [])];
  const names = [...new Set([...troubled.flatMap(({ group }) => group ?? []), ...groupNamesOf(reads)])];
  const isReading = [open, risks, inventory, joins].some(({ data, error }) => !data && !error);
  const mayLackGroups = !risks.data || risks.data.some(({ id }) => !id);
  return (
    <Card
      title="Groups"
      aside={
        names.length > 0 && (
          <small>
            {count(names.length, 'group')}
            {joins.data && `, with their launches since ${utc(joins.data.from)} UTC`}
          </small>
        )
      }
    >
      {!inventory.data && <LoadFailure state={inventory} what="what runs here" />}
      {names.length > 0 ? (
        <table class="groups" aria-label="Groups">
          <thead>
            <tr>
              {['Group', ...TITLES].map((title) => (
                <th key={title} scope="col">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {names.map((name) => (
              <Group key={name} name={name} reads={reads} />
            ))}
          </tbody>
        </table>
      ) : (
        (isReading || inventory.data) && <p class="muted">{isReading ? 'Loading…' : 'No group is known.'}</p>
      )}
      {!isReading && names.length > 0 && mayLackGroups && (
        <small>Not every group could be listed, so some may be missing.</small>
      )}
    </Card>
  );
}
