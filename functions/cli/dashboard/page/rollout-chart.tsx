import type { ComponentChildren } from 'preact';
import { secondsText } from '../../../../shared/model/time.js';
import type { JoinStep } from '../../../../shared/rollouts/answers.js';
import { DIFFERENCE_TEXTS, type RowDifference } from '../../../../shared/rollouts/differences.js';
import { count } from '../../../../shared/text/words.js';
import { DIFFERENCE_TONES, isFew, MIN_FOR_RATE, outcomesText, timesText } from './rollout-figures.js';
import type { PlotSpan, Scales } from './rollout-scales.js';
import { utc } from './words.js';

type Shape = RowDifference | 'many' | 'few' | 'beyond';
type Series = { steps: JoinStep[]; scales: Scales };

/** Heights are shares of the scale. */
interface Point {
  step: JoinStep;
  height: number;
  whisker?: number;
  isFew: boolean;
}

const DOT = 'M-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0';
const SHAPES: Record<Shape, string> = {
  many: DOT,
  few: DOT,
  beyond: 'M-3 2 0-2 3 2',
  'fails-more': 'M-4-4 4 4M4-4-4 4',
  slower: 'M0-5 5 4H-5Z',
};

const Marker = ({ shape }: { shape: Shape }) => (
  <path
    d={SHAPES[shape]}
    class={`marker ${shape} ${shape === 'fails-more' || shape === 'slower' ? DIFFERENCE_TONES[shape] : ''}`}
  />
);

const across = ({ left, width }: PlotSpan) => ({ left: `${left}%`, width: `${width}%` });
const yOf = (height: number) => `${100 * (1 - Math.min(1, height))}%`;

const stepText = (step: JoinStep) =>
  [
    `${utc(step.from)} UTC`,
    outcomesText(step),
    timesText(step),
    ...step.differs.map((one) => DIFFERENCE_TEXTS[one]),
  ].join('\n');

/** A line joins only steps that follow each other: time without launches has no value. */
function Points({ points, scales, marks }: { points: Point[]; scales: Scales; marks: RowDifference }) {
  const xOf = ({ step }: Point) => {
    const { left, width } = scales.spanOf(step);
    return `${left + width / 2}%`;
  };
  const shapeOf = ({ step, height, isFew }: Point): Shape => {
    if (step.differs.includes(marks)) return marks;
    return height > 1 ? 'beyond' : isFew ? 'few' : 'many';
  };
  return (
    <svg aria-hidden="true">
      {points.map((point, i) => {
        const next = points[i + 1];
        const isJoined = next && Date.parse(next.step.from) - Date.parse(point.step.from) === scales.stepMs;
        const [x, y] = [xOf(point), yOf(point.height)];
        return (
          <g key={point.step.from}>
            {point.whisker !== undefined && <line class="whisker" x1={x} x2={x} y1={y} y2={yOf(point.whisker)} />}
            {isJoined && <line x1={x} y1={y} x2={xOf(next)} y2={yOf(next.height)} />}
            <svg x={x} y={y} aria-hidden="true">
              <Marker shape={shapeOf(point)} />
            </svg>
          </g>
        );
      })}
    </svg>
  );
}

/** The launches of each step, how many of them failed, and where some may be missing. */
function Volume({ steps, scales }: Series) {
  const most = Math.max(...steps.map(({ launched }) => launched));
  return (
    <div class="volume">
      {scales.unseen.map((stretch) => (
        <i key={stretch.left} class="unseen" style={across(stretch)} />
      ))}
      {steps.map((step) => (
        <i key={step.from} style={{ ...across(scales.spanOf(step)), height: `${(100 * step.launched) / most}%` }}>
          {step.failed > 0 && <i class="failed" style={{ height: `${(100 * step.failed) / step.launched}%` }} />}
        </i>
      ))}
    </div>
  );
}

function Plot(
  props: Series & { name: string; marks: RowDifference; axis: [string, string]; children: ComponentChildren },
) {
  const { steps, scales, marks, axis } = props;
  const marked = steps.filter(({ differs }) => differs.includes(marks));
  const outliers = marked[0] ? `${count(marked.length, 'step')}, from ${utc(marked[0].from)} UTC` : 'no step';
  return (
    <div
      class="plot"
      role="img"
      aria-label={`${props.name} over time. Marked "${DIFFERENCE_TEXTS[marks]}": ${outliers}.`}
    >
      <div class="plot-axis">
        <span>{axis[1]}</span>
        <span>{axis[0]}</span>
      </div>
      <div class="plot-area">{props.children}</div>
      <Volume steps={marks === 'fails-more' ? steps : []} scales={scales} />
      <div class="plot-hovers">
        {steps.map((step) => (
          <i key={step.from} title={stepText(step)} style={across(scales.spanOf(step))} />
        ))}
      </div>
      <div class="plot-ticks">
        {scales.ticks.map(({ left, label }) => (
          <span key={left} style={{ left: `${left}%` }}>
            {label}
          </span>
        ))}
      </div>
    </div>
  );
}

export function RateChart({ steps, scales }: Series) {
  const points = steps.flatMap((step) =>
    step.readyPercent === undefined ? [] : { step, height: step.readyPercent / 100, isFew: isFew(step) },
  );
  return (
    <Plot name="Join rate" marks="fails-more" axis={['0%', '100%']} steps={steps} scales={scales}>
      <Points points={points} scales={scales} marks="fails-more" />
    </Plot>
  );
}

export function ReadyTimeChart({ steps, scales }: Series) {
  const { topSeconds } = scales;
  const points = steps.flatMap((step) => {
    const { p50Seconds, p95Seconds = 0, ready } = step;
    if (p50Seconds === undefined) return [];
    return { step, height: p50Seconds / topSeconds, whisker: p95Seconds / topSeconds, isFew: ready < MIN_FOR_RATE };
  });
  return (
    <Plot name="Time to Ready" marks="slower" axis={['0', secondsText(topSeconds)]} steps={steps} scales={scales}>
      <Points points={points} scales={scales} marks="slower" />
    </Plot>
  );
}

const MEANINGS: Record<Shape, string> = {
  many: 'rate, or median with a line to p95',
  few: `under ${MIN_FOR_RATE} launches`,
  'fails-more': 'fails more',
  slower: 'slower',
  beyond: 'above the scale',
};

export const ChartLegend = ({ scales }: { scales: Scales }) => (
  <p class="plot-legend" aria-hidden="true">
    {(Object.keys(MEANINGS) as Shape[]).map((shape) => (
      <span key={shape}>
        <svg viewBox="-6 -6 12 12" aria-hidden="true">
          <Marker shape={shape} />
        </svg>
        {MEANINGS[shape]}
      </span>
    ))}
    <span>
      <i /> launches
    </span>
    <span>
      <i class="failed" /> failed
    </span>
    {scales.unseen.length > 0 && (
      <span>
        <i class="unseen" /> launches may be missing
      </span>
    )}
  </p>
);
