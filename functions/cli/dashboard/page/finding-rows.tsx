import type { FindingRow } from '../../../../shared/api/answers.js';
import { isFirm, RESOLUTION_TEXTS } from '../../../../shared/model/finding.js';
import { impactText } from '../../../../shared/model/impact.js';
import { Ago, Badge } from './parts.js';
import { findingHref } from './route.js';
import { LinkRow, type RowCells } from './row.js';
import { causeText, placeText } from './words.js';

export function findingCells(finding: FindingRow): RowCells {
  const { status, severity, silencedBy } = finding;
  const cause = finding.causes.find(isFirm);
  return {
    badges: (
      <>
        <Badge tone={status === 'open' ? severity : 'resolved'} />
        {silencedBy && <Badge tone="silenced" />}
        {status === 'resolved' && <small>was {severity}</small>}
      </>
    ),
    name: `${finding.cluster} / ${finding.group}`,
    place: placeText(finding),
    what: finding.summary,
    why: cause ? causeText(cause) : 'Cause unknown',
    hasFix: cause && status === 'open',
    isSilenced: silencedBy !== undefined,
  };
}

export const LastEvent = ({ finding: { episode, openedAt, resolvedAt } }: { finding: FindingRow }) => (
  <small>
    {resolvedAt ? 'resolved' : episode > 1 ? 'reopened' : 'opened'} <Ago time={resolvedAt ?? openedAt} />
  </small>
);

function Row({ finding, until }: { finding: FindingRow; until?: string }) {
  const { id, resolution, openedAt } = finding;
  const aside = (
    <>
      {resolution ? RESOLUTION_TEXTS[resolution] : impactText(finding)}
      <LastEvent finding={finding} />
      {until && Date.parse(openedAt) > Date.parse(until) && <small>an earlier episode was open then</small>}
    </>
  );
  return <LinkRow to={findingHref(id)} {...findingCells(finding)} aside={aside} />;
}

/** `until` is the end of the time that the list is about. */
export const FindingRows = ({ findings, until }: { findings: FindingRow[]; until?: string }) => (
  <div class="rows">
    {findings.map((finding) => (
      <Row key={finding.id} finding={finding} until={until} />
    ))}
  </div>
);
