import type { FindingRow } from '../../../../shared/api/answers.js';
import { isFirm, RESOLUTION_TEXTS } from '../../../../shared/model/finding.js';
import { impactText } from '../../../../shared/model/impact.js';
import { Ago, Badge } from './parts.js';
import { href } from './route.js';
import { accountOf } from './words.js';

function Row({ finding }: { finding: FindingRow }) {
  const { id, status, severity, resolution, resolvedAt } = finding;
  const cause = finding.causes.find(isFirm);
  return (
    <a class="row" href={href(`/findings/${id}`)}>
      <span class="badges">
        <Badge tone={status === 'open' ? severity : 'resolved'} />
        {finding.silencedBy && <Badge tone="silenced" />}
      </span>
      <span>
        <b>
          {finding.cluster} / {finding.group}
        </b>
        <small>
          {accountOf(finding)} · {finding.region}
        </small>
      </span>
      <span>
        {finding.summary}
        <small>{cause?.summary ?? 'Cause unknown'}</small>
      </span>
      <span class="when">
        {resolution ? RESOLUTION_TEXTS[resolution] : impactText(finding)}
        <small>
          {resolvedAt ? 'resolved' : 'opened'} <Ago time={resolvedAt ?? finding.openedAt} />
        </small>
      </span>
    </a>
  );
}

export const FindingRows = ({ findings }: { findings: FindingRow[] }) => (
  <div class="rows">
    {findings.map((finding) => (
      <Row key={finding.id} finding={finding} />
    ))}
  </div>
);
