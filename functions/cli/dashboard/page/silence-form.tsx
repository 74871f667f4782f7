import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { SEVERITIES } from '../../../../shared/model/finding.js';
import { describeMatchers } from '../../../../shared/model/matchers.js';
import { MATCHED_KINDS, MAX_REASON_CHARS, type Matchers, type Silence } from '../../../../shared/model/silence.js';
import { reasonAsKept, reasonNotice } from '../../../../shared/model/silence-reason.js';
import { api } from './api.js';
import { useAction } from './load.js';
import { Failure, Field } from './parts.js';
import { Cover, usePreview } from './silence-cover.js';
import { LengthOptions, stopSecondClick } from './silence-parts.js';
import { utc } from './words.js';

/** Long enough that a word is not asked about letter by letter. */
const TYPING_MS = 300;

/** True once `text` has stayed the same for a moment, and at first. */
function useIsSettled(text: string): boolean {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), TYPING_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled === text;
}

const SettledPreview = ({ matchers }: { matchers: Matchers }) => (
  <Cover state={usePreview(matchers)} matchers={matchers} isSaved={false} />
);

/** Never shows what earlier matchers covered. */
function Preview({ matchers }: { matchers: Matchers }) {
  const text = describeMatchers(matchers);
  const isSettled = useIsSettled(text);
  if (!text) return <p class="cover muted">Fill in at least one field to see what it would cover.</p>;
  return isSettled ? <SettledPreview matchers={matchers} /> : <Cover state={{}} matchers={matchers} isSaved={false} />;
}

/** `children` are the fields that choose the matchers. */
function Form({ matchers, children }: { matchers: Matchers; children: ComponentChildren }) {
  const { busy, error, run } = useAction();
  const [reason, setReason] = useState('');
  const [saved, setSaved] = useState<string>();
  // The words so far may read as a secret until the sentence goes on.
  const warning = useIsSettled(reason) && reasonNotice(reason, reasonAsKept(reason));

  async function save(durationMinutes: number) {
    setSaved(undefined);
    const made = await api.post<Silence>('/silences', { matchers, reason, durationMinutes });
    setSaved(`Silenced until ${utc(made.expiresAt)} UTC. ${reasonNotice(reason, made.reason) ?? ''}`);
    setReason('');
  }
  return (
    <form
      class="silence"
      onClickCapture={stopSecondClick}
      onSubmit={(event) => {
        event.preventDefault();
        const minutes = Number(new FormData(event.currentTarget).get('minutes'));
        run(() => save(minutes));
      }}
    >
      {children}
      <div class="silence-terms">
        <Field label="How long">
          {(id) => (
            <select id={id} name="minutes">
              <LengthOptions />
            </select>
          )}
        </Field>
        <Field label="Reason">
          {(id) => (
            <input
              id={id}
              required
              maxLength={MAX_REASON_CHARS}
              placeholder="For whoever is on call next"
              value={reason}
              onInput={(event) => setReason(event.currentTarget.value)}
            />
          )}
        </Field>
        <button type="submit" class="primary" disabled={busy}>
          Silence
        </button>
      </div>
      <p class="silence-note" aria-live="polite">
        {reason ? warning : saved}
      </p>
      <Failure error={error} />
      <Preview matchers={matchers} />
    </form>
  );
}

/** `reaches` are the choices of what to silence, by their labels. */
export function SilenceForm({ reaches }: { reaches: Record<string, Matchers> }) {
  const labels = Object.keys(reaches);
  const [chosen, setChosen] = useState('');
  const reach = labels.includes(chosen) ? chosen : (labels[0] ?? '');
  return (
    <Form matchers={reaches[reach] ?? {}}>
      <Field label="Silence alerts for">
        {(id) => (
          <select id={id} value={reach} onChange={(event) => setChosen(event.currentTarget.value)}>
            {labels.map((label) => (
              <option key={label} value={label}>
                {label}
              </option>
            ))}
          </select>
        )}
      </Field>
    </Form>
  );
}

/** Each with an example, or its choices. */
const MATCHER_FIELDS: Record<keyof Matchers, [label: string, hint: string | readonly string[]]> = {
  cluster: ['Cluster', 'staging-*'],
  group: ['Group', 'any'],
  account: ['Account', '12 digits'],
  region: ['Region', 'any'],
  team: ['Team', 'any'],
  kind: ['Kind', MATCHED_KINDS],
  severity: ['Severity', SEVERITIES],
  rule: ['Cause', 'network/*'],
  ami: ['AMI', 'id or name'],
  finding: ['Finding, gap or risk', 'id'],
};

/** For any matchers at all. */
export function MatchersForm() {
  const [matchers, setMatchers] = useState<Matchers>({});
  const setter = (name: string) => (event: { currentTarget: { value: string } }) => {
    const value = event.currentTarget.value.trim() || undefined;
    setMatchers((old) => ({ ...old, [name]: value }));
  };
  return (
    <Form matchers={matchers}>
      <small>
        An alert is held when it matches every field that is filled in. In names, <code>*</code> stands for any text.
      </small>
      <div class="filters">
        {Object.entries(MATCHER_FIELDS).map(([name, [label, hint]]) => (
          <Field key={name} label={label}>
            {(id) =>
              typeof hint === 'string' ? (
                <input id={id} placeholder={hint} spellcheck={false} onInput={setter(name)} />
              ) : (
                <select id={id} onChange={setter(name)}>
                  <option value="">any</option>
                  {hint.map((choice) => (
                    <option key={choice}>{choice}</option>
                  ))}
                </select>
              )
            }
          </Field>
        ))}
      </div>
    </Form>
  );
}
