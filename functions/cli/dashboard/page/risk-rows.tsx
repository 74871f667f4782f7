import type { RiskRow } from '../../../../shared/model/risk-row.js';
import { groupBy } from '../../../../shared/text/group-by.js';
import { notCheckedTexts } from '../../../../shared/text/not-checked.js';
import { count, listOf } from '../../../../shared/text/words.js';
import { Ago, Badge, Fix } from './parts.js';
import { clusterHref, href } from './route.js';
import { accountOf, type Tone } from './words.js';

export const VERDICTS: Record<RiskRow['verdict'], { title: string; tone: Tone }> = {
  'will-fail': { title: 'Will fail', tone: 'critical' },
  'at-risk': { title: 'At risk', tone: 'warning' },
  unknown: { title: 'Unknown', tone: 'blind' },
  'not-judged': { title: 'Not judged', tone: 'not-swept' },
  clear: { title: 'Clear', tone: 'full' },
};

export const riskHref = (id: string): string => href('/risks', { id });

export const needsALook = ({ verdict, stale }: RiskRow): boolean => verdict !== 'clear' || stale;

/** A `clear` that is out of date is not shown as clear. */
export function RiskBadges({ risk: { verdict, stale, silencedBy } }: { risk: RiskRow }) {
  return (
    <>
      {!(stale && verdict === 'clear') && <Badge tone={VERDICTS[verdict].tone}>{VERDICTS[verdict].title}</Badge>}
      {stale && <Badge tone="stale" />}
      {silencedBy && <Badge tone="silenced" />}
    </>
  );
}

export const riskNameOf = ({ cluster, group, verdict }: RiskRow): string =>
  cluster ? `${cluster} / ${group ?? (verdict === 'unknown' ? 'other groups' : 'all groups')}` : 'All clusters';

/** Its first cause, or why it has no verdict. */
export function riskSummaryOf({ verdict, stale, causes: [cause], unchecked }: RiskRow): string {
  if (cause) return cause.summary;
  if (verdict === 'not-judged') return unchecked[0]?.reason ?? 'It has not been judged.';
  if (verdict === 'unknown') return `Not checked: ${listOf(notCheckedTexts(unchecked), 1)}.`;
  return stale ? 'No cause was found when it was last judged, which is too long ago.' : 'No rule found a cause.';
}

/** What qualifies the verdict. */
export function RiskNotes({ risk }: { risk: RiskRow }) {
  const { finding, failingSubnets, mayGrow, notRechecked = [] } = risk;
  const notes = [
    failingSubnets && `It fails in ${count(failingSubnets.length, 'subnet')} only: ${failingSubnets.join(', ')}.`,
    mayGrow === false && 'Its size or limits allow no launch at present, so no warning is sent.',
    notRechecked.length > 0 && `The latest run could not confirm this: ${listOf(notCheckedTexts(notRechecked))}.`,
  ].filter(Boolean);
  return (
    <>
      {finding && (
        <p>
          <strong>It is failing already:</strong> <a href={href(`/findings/${finding}`)}>see the finding</a>.
        </p>
      )}
      {notes.length > 0 && <p class="muted">{notes.join(' ')}</p>}
    </>
  );
}

function Risk({ risk, regions, isUnfolded }: { risk: RiskRow; regions: number; isUnfolded: boolean }) {
  const { id, account, region, cluster, judgedAt, causes } = risk;
  const [cause] = causes;
  const placeHref = cluster ? clusterHref({ account, region, cluster }) : href('/coverage', { account });
  return (
    <article class="risk" aria-label={riskNameOf(risk)}>
      <div class="badges">
        <RiskBadges risk={risk} />
      </div>
      <div>
        <b>
          <a href={id ? riskHref(id) : placeHref}>{riskNameOf(risk)}</a>
        </b>
        <small class="below">
          {accountOf(risk)} · {regions > 1 ? count(regions, 'region') : region}
          {judgedAt && (
            <>
              {' · '}judged <Ago time={judgedAt} />
            </>
          )}
        </small>
      </div>
      <div class="fix">
        <p>
          {riskSummaryOf(risk)}{' '}
          {id && causes.length > 1 && <a href={riskHref(id)}>{count(causes.length - 1, 'more cause')}</a>}
        </p>
        <RiskNotes risk={risk} />
        {cause && (
          <details open={isUnfolded}>
            <summary>Fix</summary>
            <Fix fix={cause.fix} />
          </details>
        )}
      </div>
    </article>
  );
}

/** The regions of an account that could not be judged for one reason share a row. */
const rowKeyOf = (risk: RiskRow) =>
  risk.id ?? `${risk.account} ${risk.cluster ? `${risk.region}/${risk.cluster}` : riskSummaryOf(risk)}`;

/** The fixes of the first `unfolded` are shown at once. */
export const RiskRows = ({ risks, unfolded }: { risks: RiskRow[]; unfolded: number }) => (
  <div class="rows risks">
    {groupBy(risks, rowKeyOf).map(([risk, ...others], i) => (
      <Risk
        key={rowKeyOf(risk)}
        risk={risk}
        regions={others.length + 1}
        isUnfolded={i < unfolded && !risk.silencedBy}
      />
    ))}
  </div>
);
