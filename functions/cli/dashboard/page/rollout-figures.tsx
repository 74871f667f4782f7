// Join figures in words, so that a few launches do not read as a rate.
import { secondsText } from '../../../../shared/model/time.js';
import type { Basis, JoinFigures, JoinRow, JoinStep } from '../../../../shared/rollouts/answers.js';
import { caveatsOf } from '../../../../shared/rollouts/blind-spots.js';
import { DIFFERENCE_TEXTS } from '../../../../shared/rollouts/differences.js';
import { Badge } from './parts.js';
import { href, type Params } from './route.js';
import { utc } from './words.js';

/** Of fewer outcomes than this, no percentage is given. */
export const MIN_FOR_RATE = 5;

/** `unrecorded` launches are ready or failed, but their share says nothing: those that ended were never counted. */
export type Figures = JoinFigures & Partial<Pick<JoinStep, 'unrecorded' | 'differs'>>;

export const isFew = ({ ready, failed, unrecorded = 0 }: Figures): boolean =>
  ready + failed - unrecorded < MIN_FOR_RATE;

export const withUnrecorded = <Row extends JoinFigures>(row: Row, steps: readonly JoinStep[] = []): Row & Figures => ({
  ...row,
  unrecorded: steps.reduce((sum, step) => sum + step.unrecorded, 0),
});

export function rateText(figures: Figures): string {
  const { launched, ready, failed, readyPercent, unrecorded } = figures;
  if (unrecorded === launched) return 'not recorded';
  if (ready + failed === 0) return 'not known';
  return isFew(figures) || readyPercent === undefined ? 'too few to tell' : `${Math.floor(10 * readyPercent) / 10}%`;
}

export function outcomesText({ ready, failed, pending, excused, unknown, lost, unrecorded = 0 }: Figures): string {
  const others = { 'lost since': lost, pending, excused, unknown, 'from unrecorded time': unrecorded };
  return [
    ...(ready + failed > 0 ? [`${ready} of ${ready + failed} joined`] : []),
    ...Object.entries(others).flatMap(([name, n]) => (n > 0 ? `${n} ${name}` : [])),
  ].join(', ');
}

export const timeText = (seconds?: number): string => (seconds === undefined ? 'not known' : secondsText(seconds));

export const timesText = ({ p50Seconds, p95Seconds }: JoinFigures): string =>
  p50Seconds === undefined ? 'time to Ready not known' : `median ${timeText(p50Seconds)}, p95 ${timeText(p95Seconds)}`;

export const DIFFERENCE_TONES = { 'fails-more': 'critical', slower: 'warning' } as const;

export const Differences = ({ differs = [] }: Partial<Pick<JoinRow, 'differs'>>) => (
  <>
    {differs.map((difference) => (
      <Badge key={difference} tone={DIFFERENCE_TONES[difference]}>
        {DIFFERENCE_TEXTS[difference]}
      </Badge>
    ))}
  </>
);

const ISO_TIME = /\d{4}-\d\d-\d\dT[\d:]{8}Z/g;

/** What the answer could not see. */
export function BlindSpots({ basis, place: { account, region } }: { basis: Basis; place: Params }) {
  const caveats = caveatsOf(basis);
  if (caveats.length === 0) return null;
  return (
    <div class="caveat">
      {caveats.map((text) => (
        <p key={text}>{text.replace(ISO_TIME, (time) => `${utc(time)} UTC`)}</p>
      ))}
      {basis.blindSpots.some(({ to }) => !to) && (
        <a href={href('/coverage', { account, region })}>See the gaps in coverage, and their fixes</a>
      )}
    </div>
  );
}
