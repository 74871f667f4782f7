import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { JoinFigures, JoinStep } from '../../../../shared/rollouts/answers.js';
import type { RowDifference } from '../../../../shared/rollouts/differences.js';
import { count } from '../../../../shared/text/words.js';
import { RateChart, ReadyTimeChart } from './rollout-chart.js';
import {
  DIFFERENCE_TONES,
  Differences,
  type Figures,
  outcomesText,
  rateText,
  timeText,
  withUnrecorded,
} from './rollout-figures.js';
import type { Scales } from './rollout-scales.js';
import { FiguresTable } from './rollout-table.js';
import { href, type Params } from './route.js';
import { utc } from './words.js';

interface SeriesProps {
  name: string;
  row: Figures;
  steps: JoinStep[];
  scales: Scales;
  /** The filters of the findings that go with it. */
  findings: Params;
  /** Its links. */
  children?: ComponentChildren;
}

export const hasFailures = ({ failed, lost }: JoinFigures): boolean => failed + lost > 0;

/** One AMI, type or zone: its figures, and both charts. */
export function JoinSeries({ name, row, steps, scales, findings, children }: SeriesProps) {
  const [showsTable, setShowsTable] = useState(false);
  const figures = withUnrecorded(row, steps);
  const toneOf = (difference: RowDifference) => (row.differs?.includes(difference) ? DIFFERENCE_TONES[difference] : '');
  // No end, since a finding opens a grace later than its launch.
  const findingsIn = ({ from }: JoinStep) => href('/findings', { ...findings, status: 'all', since: from });
  return (
    <section class="series" aria-label={name}>
      <div class="series-name">
        <h3>{name}</h3>
        <p class="badges">
          <Differences differs={row.differs} />
          <small>{count(row.launched, 'launch', 'launches')}</small>
        </p>
        <div class="series-links">
          {children}
          <button type="button" aria-expanded={showsTable} onClick={() => setShowsTable(!showsTable)}>
            Steps as a table
          </button>
        </div>
      </div>
      <div class={`series-figure ${toneOf('fails-more')}`}>
        <p>
          <small>Join rate</small> <b>{rateText(figures)}</b> <small>{outcomesText(figures)}</small>
        </p>
        <RateChart steps={steps} scales={scales} />
      </div>
      <div class={`series-figure ${toneOf('slower')}`}>
        <p>
          <small>Time to Ready</small> <b>{timeText(row.p50Seconds)}</b>{' '}
          {row.p95Seconds !== undefined && <small>median, p95 {timeText(row.p95Seconds)}</small>}
        </p>
        <ReadyTimeChart steps={steps} scales={scales} />
      </div>
      {showsTable && (
        <FiguresTable
          label={`${name}, step by step`}
          title="Launched from (UTC)"
          rows={steps.map((step) => ({
            key: step.from,
            name: utc(step.from),
            figures: step,
            findingsHref: hasFailures(step) ? findingsIn(step) : undefined,
          }))}
        />
      )}
    </section>
  );
}
