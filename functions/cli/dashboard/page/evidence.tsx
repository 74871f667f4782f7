import { type BootStep, bootStepsOf, bootStepText } from '../../../../shared/model/boot-stages.js';
import type { Finding } from '../../../../shared/model/finding.js';
import { changeNotes, type Note, sampleText, timelineNotes } from '../../../../shared/model/unknowns.js';
import { withAmiNames } from '../../../../shared/text/ami.js';
import { groupBy } from '../../../../shared/text/group-by.js';
import { whatIsRead } from '../../../../shared/text/not-checked.js';
import { count } from '../../../../shared/text/words.js';
import { Card } from './parts.js';
import { utc } from './words.js';

type Props = { finding: Finding };

const STEP_MARKS: Record<BootStep['status'], string> = { passed: '✓', failed: '✕', unknown: '?', 'not-reached': '' };

/** Instances that got equally far share one row. */
export function Boots({ finding }: Props) {
  const boots = finding.boots.map(({ instance, stages }) => ({ instance, steps: bootStepsOf(finding.kind, stages) }));
  const rows = groupBy(boots, ({ steps }) => steps.map(({ text }) => text).join());
  if (rows.length === 0) return null;
  return (
    <Card title="How far the boot got" aside={<small>{sampleText(finding)}</small>}>
      {rows.map((same) => {
        const [{ instance, steps }] = same;
        return (
          <div key={instance}>
            <small>{same.map((boot) => boot.instance).join(', ')}</small>
            <ol class="stages">
              {steps.map(({ title, status, text }) => (
                <li key={title} class={status}>
                  <i aria-hidden="true">{STEP_MARKS[status]}</i>
                  <b>{title}</b>
                  <small>{text}</small>
                </li>
              ))}
            </ol>
            <Proofs instance={instance} steps={steps.filter(({ proof }) => proof)} />
          </div>
        );
      })}
    </Card>
  );
}

const Proofs = ({ instance, steps }: { instance: string; steps: BootStep[] }) =>
  steps.length === 0 ? null : (
    <details>
      <summary>What shows this for {instance}</summary>
      <ul>
        {steps.map((step) => (
          <li key={step.title}>
            <b>{step.title}:</b> {bootStepText(step)}
          </li>
        ))}
      </ul>
    </details>
  );

/** What was not read is marked like every other gap, so that it is not taken for an all-clear. */
const Notes = ({ notes }: { notes: Note[] }) => (
  <>
    {notes.map(({ text, isGap }) => (
      <p key={text} class={isGap ? 'caveat' : 'muted'}>
        {text}
      </p>
    ))}
  </>
);

export function Changes({ finding }: Props) {
  const { changes, amiNames } = finding;
  const { baseline, differences, events, updates } = changes;
  const compared = baseline && differences.length > 0;
  return (
    <Card
      title="What changed"
      aside={compared && <small>compared with {baseline.instance}, the last instance that joined</small>}
    >
      {differences.map(({ setting, before, after }) => (
        <div key={setting} class="difference">
          <small>{setting}</small>
          <del>{withAmiNames(before, amiNames)}</del>
          <ins>{withAmiNames(after, amiNames)}</ins>
        </div>
      ))}
      {updates.map((update) => (
        <p key={update}>{update}</p>
      ))}
      <Events
        entries={events.map(({ at, action, resource, by }) => ({
          at,
          text: `${action} on ${withAmiNames(resource, amiNames)}`,
          note: by,
        }))}
      />
      <Notes notes={changeNotes(finding)} />
    </Card>
  );
}

export const Timeline = ({ finding }: Props) => (
  <Card title="Timeline" aside={<small>UTC</small>}>
    <Events
      entries={finding.timeline.map(({ at, text, source, instance }) => ({
        at,
        text,
        note: instance && !text.includes(instance) ? `${source} · ${instance}` : source,
      }))}
    />
    <Notes notes={timelineNotes(finding)} />
  </Card>
);

export const Events = ({ entries }: { entries: { at: string; text: string; note: string }[] }) => (
  <ol class="events">
    {entries.map(({ at, text, note }, i) => (
      <li key={i}>
        <time dateTime={at}>{utc(at, 19)}</time>
        <span>
          {text} <small>{note}</small>
        </span>
      </li>
    ))}
  </ol>
);

/** `whenNone` says why nothing is listed. Without it, an empty card is left out. */
export function Checks({
  checked,
  unchecked,
  whenNone,
}: Pick<Finding, 'checked' | 'unchecked'> & { whenNone?: string }) {
  if (unchecked.length + checked.length === 0 && !whenNone) return null;
  return (
    <Card title="Not checked">
      {unchecked.length === 0 && <p class="muted">{whenNone}</p>}
      {unchecked.map(({ call, reason, rules }, i) => (
        <div key={i} class="caveat">
          <p>
            <b>{whatIsRead(call)}</b> {call.includes(':') && <code>{call}</code>}
          </p>
          <p>{reason}</p>
          {rules.some((rule) => rule !== call) && <small>Could not run: {rules.join(', ')}</small>}
        </div>
      ))}
      {checked.length > 0 && (
        <details>
          <summary>{count(checked.length, 'rule')} ran and found nothing</summary>
          <small>{checked.join(', ')}</small>
        </details>
      )}
    </Card>
  );
}
