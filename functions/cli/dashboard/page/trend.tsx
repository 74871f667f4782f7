import type { Summary } from '../../../../shared/api/answers.js';
import { SEVERITIES, type Severity } from '../../../../shared/model/finding.js';
import { iso, SECOND_MS } from '../../../../shared/model/time.js';
import { Card, Choices } from './parts.js';
import { href, setParams } from './route.js';
import { utc } from './words.js';

type Step = Summary['trend']['steps'][number];

const RANGES = { 1: '1 h', 6: '6 h', 24: '24 h', 168: '7 d', 720: '30 d' };

interface BarProps {
  step: Step;
  /** When the steps were counted. */
  at: string;
  severity?: Severity;
  top: number;
  isAudited: boolean;
}

const shownOf = (severity?: Severity): readonly Severity[] => (severity ? [severity] : SEVERITIES);
const totalOf = (step: Step, severity?: Severity) => shownOf(severity).reduce((sum, each) => sum + step[each], 0);

function Bar({ step, at, severity, top, isAudited }: BarProps) {
  if (totalOf(step, severity) === 0) {
    return (
      <span
        class={isAudited ? 'bar' : 'bar unaudited'}
        title={`${utc(step.from)}: ${isAudited ? 'none' : 'not audited'}`}
      />
    );
  }
  const counts = shownOf(severity).map((each) => `${step[each]} ${each}`);
  // `until` includes its second, and a step does not include its end, nor what has happened since it was counted.
  const until = iso(Math.min(Date.parse(step.to) - SECOND_MS, Date.parse(at)));
  // Out of the tab order: the list's own time filters reach the same view.
  return (
    <a
      class="bar"
      tabIndex={-1}
      title={`${utc(step.from)}: ${counts.join(', ')}`}
      href={href('/findings', { status: 'all', severity, since: step.from, until })}
    >
      {shownOf(severity).map((each) => (
        <i key={each} class={each} style={{ height: `${(100 * step[each]) / top}%` }} />
      ))}
    </a>
  );
}

/** With a `severity`, it counts and leads to those findings alone. */
export function Trend({ summary, hours, severity }: { summary: Summary; hours: string; severity?: Severity }) {
  const { steps, auditedSince, truncated } = summary.trend;
  const peak = Math.max(...steps.map((step) => totalOf(step, severity)));
  const top = Math.max(2, peak + (peak % 2));
  const isAudited = (step: Step) => auditedSince !== undefined && step.to > auditedSince;
  const ranges = (
    <Choices label="Range" choices={RANGES} current={hours} hrefOf={(value) => href('/', { hours: value, severity })} />
  );
  return (
    <Card title="Findings over time" aside={ranges}>
      <div class="chart" role="img" aria-label={`At most ${peak} findings were open in any step of ${hours} hours.`}>
        <div class="scale">
          <span>{top}</span>
          <span>{top / 2}</span>
          <span>0</span>
        </div>
        <div class="bars">
          {steps.map((step) => (
            <Bar
              key={step.from}
              step={step}
              at={summary.at}
              severity={severity}
              top={top}
              isAudited={isAudited(step)}
            />
          ))}
        </div>
        <div class="times">
          {steps[0] && <span>{utc(steps[0].from)} UTC</span>}
          <span>now</span>
        </div>
      </div>
      <p class="legend">
        {SEVERITIES.map((each) => (
          <button
            key={each}
            type="button"
            title={`Show only ${each} findings`}
            aria-pressed={each === severity}
            onClick={() => setParams({ severity: each === severity ? undefined : each })}
          >
            <i class={each} /> {each}
          </button>
        ))}
        {!steps.every(isAudited) && (
          <span>
            <i class="unaudited" /> not audited yet
          </span>
        )}
        {truncated && <strong>Too many findings to count them all. The real numbers may be higher.</strong>}
      </p>
    </Card>
  );
}
