import {
  type Cause,
  type Finding,
  firmCause,
  STAGE_TITLES,
  type StageResult,
} from '../../../../shared/model/finding.js';
import { nextStepOf } from '../../../../shared/model/next-step.js';
import { withAmiNames } from '../../../../shared/text/ami.js';
import { groupBy } from '../../../../shared/text/group-by.js';
import { whatIsRead } from '../../../../shared/text/not-checked.js';
import { count } from '../../../../shared/text/words.js';
import { Card, Fix } from './parts.js';
import { utc } from './words.js';

const STAGE_WORDS: Record<StageResult['status'], [mark: string, text: string]> = {
  passed: ['✓', 'passed'],
  failed: ['✕', 'failed'],
  unknown: ['?', 'unknown'],
  'not-reached': ['', 'not reached'],
};

function Furthest({ stages }: { stages: StageResult[] }) {
  const furthest = stages.findLast(({ status, detail }) => status === 'passed' && detail);
  return furthest ? (
    <small class="below">
      {STAGE_TITLES[furthest.stage]}: {furthest.detail}
    </small>
  ) : null;
}

/** Instances that got equally far share one row. */
export function Boots({ boots }: Pick<Finding, 'boots'>) {
  const rows = groupBy(boots, ({ stages }) => stages.map(({ status }) => status).join()).map((same) => ({
    instances: same.map(({ instance }) => instance).join(', '),
    stages: same[0].stages,
  }));
  if (rows.length === 0) return null;
  return (
    <Card title="How far the boot got">
      {rows.map(({ instances, stages }) => (
        <div key={instances}>
          <small>{instances}</small>
          <ol class="stages">
            {stages.map(({ stage, status, detail }) => (
              <li key={stage} class={status} title={detail}>
                <i aria-hidden="true">{STAGE_WORDS[status][0]}</i>
                <b>{STAGE_TITLES[stage]}</b>
                <small>{STAGE_WORDS[status][1]}</small>
              </li>
            ))}
          </ol>
          <Furthest stages={stages} />
        </div>
      ))}
    </Card>
  );
}

export const CauseCard = ({ cause, title }: { cause: Cause; title: string }) => (
  <Card
    title={title}
    aside={
      <small>
        <code>{cause.rule}</code> · {cause.confidence}
      </small>
    }
  >
    <p class="lead">{cause.summary}</p>
    {cause.evidence.length > 0 && <h3>Evidence</h3>}
    <ul>
      {cause.evidence.map((line) => (
        <li key={line}>{line}</li>
      ))}
    </ul>
    <h3>Fix</h3>
    <Fix fix={cause.fix} />
  </Card>
);

export function Causes({ finding }: { finding: Finding }) {
  const firm = firmCause(finding);
  const next = nextStepOf(finding);
  const titleOf = (cause: Cause) => (cause.confidence === 'possible' ? 'Possible cause' : 'Also found');
  return (
    <>
      {!firm && (
        <Card title="Cause unknown">
          <p>No rule found a confirmed or likely cause. See below for what was and was not checked.</p>
          {next && (
            <>
              {next.facts.map(([label, text]) => (
                <p key={label}>
                  <b>{label}:</b> {text}
                </p>
              ))}
              <h3>Next step</h3>
              <Fix fix={next.fix} />
            </>
          )}
        </Card>
      )}
      {finding.causes.map((cause, i) => (
        <CauseCard key={i} cause={cause} title={cause === firm ? 'Cause' : titleOf(cause)} />
      ))}
    </>
  );
}

export const Changes = ({
  changes: { baseline, differences, events, updates },
  amiNames,
}: Pick<Finding, 'changes' | 'amiNames'>) => (
  <Card
    title="What changed"
    aside={baseline && <small>compared with {baseline.instance}, the last instance that joined</small>}
  >
    {differences.length + events.length + updates.length === 0 && <p class="muted">No change was found.</p>}
    {differences.map(({ setting, before, after }) => (
      <div key={setting} class="difference">
        <small>{setting}</small>
        <del>{withAmiNames(before, amiNames)}</del>
        <ins>{withAmiNames(after, amiNames)}</ins>
      </div>
    ))}
    {updates.map((update) => (
      <p key={update}>In progress: {update}</p>
    ))}
    <Events
      entries={events.map(({ at, action, resource, by }) => ({ at, text: `${action} on ${resource}`, note: by }))}
    />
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

export const Checks = ({ checked, unchecked }: Pick<Finding, 'checked' | 'unchecked'>) => (
  <Card title="Not checked">
    {unchecked.length === 0 && <p class="muted">Every rule had the evidence that it needs.</p>}
    {unchecked.map(({ call, reason, rules }, i) => (
      <div key={i} class="unchecked">
        <p>
          <b>{whatIsRead(call)}</b> {call.includes(':') && <code>{call}</code>}
        </p>
        <p>{reason}</p>
        {rules.length > 0 && <small>Could not run: {rules.join(', ')}</small>}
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
