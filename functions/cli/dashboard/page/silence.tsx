import { useContext } from 'preact/hooks';
import type { FindingDetail } from '../../../../shared/api/answers.js';
import { firmCause } from '../../../../shared/model/finding.js';
import { describeMatchers } from '../../../../shared/model/matchers.js';
import type { Matchers, Silence } from '../../../../shared/model/silence.js';
import { api } from './api.js';
import { LiveContext, useAction } from './load.js';
import { Failure } from './parts.js';
import { utc } from './words.js';

const LENGTHS_MINUTES = { '1 hour': 60, '4 hours': 240, '1 day': 1440, '3 days': 4320, '1 week': 10_080 };

export function SilenceDetails({ silence }: { silence: Silence }) {
  const { busy, error, run } = useAction();
  const isActive = !silence.endedBy && Date.parse(silence.expiresAt) > useContext(LiveContext).now;
  return (
    <div class="silence">
      <p>
        <b>{silence.reason}</b>
      </p>
      <p>
        <code>{describeMatchers(silence.matchers)}</code>
      </p>
      <small>
        {isActive ? 'Until' : 'Ended'} {utc(silence.expiresAt)} UTC{silence.endedBy && ` by ${silence.endedBy}`}
      </small>
      <small>
        {silence.id}, made by {silence.author}
      </small>
      {isActive && (
        <button type="button" disabled={busy} onClick={() => run(() => api.delete(`/silences/${silence.id}`))}>
          End silence
        </button>
      )}
      <Failure error={error} />
    </div>
  );
}

export function reachesOf(finding: FindingDetail): Record<string, Matchers> {
  const { id, account, region, cluster, group } = finding;
  const rule = firmCause(finding)?.rule;
  return {
    'This finding': { finding: id },
    'This node group': { account, region, cluster, group },
    'This cluster': { account, region, cluster },
    ...(rule && { 'This cause, in every cluster': { rule } }),
  };
}

/** `reaches` are the choices of what to silence, by their labels. */
export function SilenceForm({ reaches }: { reaches: Record<string, Matchers> }) {
  const { busy, error, run } = useAction();
  function submit(form: HTMLFormElement) {
    const { reach, minutes, reason } = Object.fromEntries(new FormData(form));
    run(() => api.post('/silences', { matchers: reaches[String(reach)], reason, durationMinutes: Number(minutes) }));
  }
  return (
    <form
      class="silence"
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget);
      }}
    >
      <div class="field">
        <label for="silence-reach">Silence alerts for</label>
        <select id="silence-reach" name="reach">
          {Object.keys(reaches).map((reach) => (
            <option key={reach}>{reach}</option>
          ))}
        </select>
      </div>
      <div class="field">
        <label for="silence-minutes">How long</label>
        <select id="silence-minutes" name="minutes">
          {Object.entries(LENGTHS_MINUTES).map(([label, minutes]) => (
            <option key={label} value={minutes}>
              {label}
            </option>
          ))}
        </select>
      </div>
      <div class="field">
        <label for="silence-reason">Reason</label>
        <input id="silence-reason" name="reason" required maxLength={500} placeholder="For whoever is on call next" />
      </div>
      <button type="submit" class="primary" disabled={busy}>
        Silence
      </button>
      <Failure error={error} />
    </form>
  );
}
