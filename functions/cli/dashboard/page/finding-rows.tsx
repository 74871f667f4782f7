import type { FindingRow } from '../../../../shared/api/answers.js';
import { isFirm, RESOLUTION_TEXTS } from '../../../../shared/model/finding.js';
import { impactText } from '../../../../shared/model/impact.js';
import { Ago, Badge } from './parts.js';
import { href } from './route.js';
import { accountOf } from './words.js';

function Row({ finding, until }: { finding: FindingRow; until?: string }) {
  const { id, status, severity, resolution, openedAt, resolvedAt, silencedBy } = finding;
  const cause = finding.causes.find(isFirm);
  return (
    <a class={silencedBy ? 'row columns is-silenced' : 'row columns'} href={href(`/findings/${id}`)}>
      <span class="badges">
        <Badge tone={status === 'open' ? severity : 'resolved'} />
        {silencedBy && <Badge tone="silenced" />}
        {status === 'resolved' && <small>was {severity}</small>}
      </span>
      <span>
        <b>
          {finding.cluster} / {finding.group}
        </b>
        <small>{[accountOf(finding), finding.region, finding.team].filter(Boolean).join(' · ')}</small>
      </span>
      <span>
        <span class="what">{finding.summary}</span>
        <small class="why">
          {cause ? `${cause.confidence === 'likely' ? 'Likely: ' : ''}${cause.summary}` : 'Cause unknown'}
        </small>
      </span>
      <span class="when">
        {resolution ? RESOLUTION_TEXTS[resolution] : impactText(finding)}
        <small>
          {resolvedAt ? 'resolved' : finding.episode > 1 ? 'reopened' : 'opened'} <Ago time={resolvedAt ?? openedAt} />
        </small>
        {until && Date.parse(openedAt) > Date.parse(until) && <small>an earlier episode was open then</small>}
      </span>
      <span class="go">{cause && status === 'open' ? 'Fix' : 'Details'}</span>
    </a>
  );
}

/** `until` is the end of the time that the list is about. */
export const FindingRows = ({ findings, until }: { findings: FindingRow[]; until?: string }) => (
  <div class="rows">
    {findings.map((finding) => (
      <Row key={finding.id} finding={finding} until={until} />
    ))}
  </div>
);
