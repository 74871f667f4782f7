import { type Cause, type Finding, firmCause, isFirm } from '../../../../shared/model/finding.js';
import { nextStepOf } from '../../../../shared/model/next-step.js';
import { noCauseText } from '../../../../shared/model/unknowns.js';
import { Card, Fix } from './parts.js';

type Props = { finding: Finding };

/** The fix comes before the evidence, which can be long enough to push it off the first screen. */
export const CauseCard = ({ cause, isFirst }: { cause: Cause; isFirst?: boolean }) => (
  <Card
    title={isFirm(cause) ? (isFirst ? 'Cause' : 'Also found') : 'Possible cause'}
    aside={
      <small>
        <code>{cause.rule}</code> · {cause.confidence}
      </small>
    }
  >
    <p class="lead">{cause.summary}</p>
    <h3>Fix</h3>
    <Fix fix={cause.fix} />
    {cause.evidence.length > 0 && <h3>Evidence</h3>}
    <ul>
      {cause.evidence.map((line) => (
        <li key={line}>{line}</li>
      ))}
    </ul>
  </Card>
);

/** The cause and its fix or, with no firm cause, what is known and the next step. */
export function MainCause({ finding }: Props) {
  const firm = firmCause(finding);
  if (firm) return <CauseCard cause={firm} isFirst />;
  const next = nextStepOf(finding);
  return (
    <Card title="Cause unknown">
      <p class="lead">{noCauseText(finding)}</p>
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
  );
}

export function OtherCauses({ finding }: Props) {
  const others = finding.causes.filter((cause) => cause !== firmCause(finding));
  return (
    <>
      {others.map((cause, i) => (
        <CauseCard key={i} cause={cause} />
      ))}
    </>
  );
}
