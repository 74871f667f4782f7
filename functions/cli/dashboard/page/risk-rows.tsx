import type { RiskRow } from '../../../../shared/model/risk-row.js';
import { groupBy } from '../../../../shared/text/group-by.js';
import { notCheckedTexts } from '../../../../shared/text/not-checked.js';
import { count, listOf } from '../../../../shared/text/words.js';
import { Ago, Badge, Fix } from './parts.js';
import { findingHref, placeHref, riskHref } from './route.js';
import { FoldRow, type RowCells } from './row.js';
import { causeText, placeText, type Tone } from './words.js';

export const VERDICTS: Record<RiskRow['verdict'], { title: string; tone: Tone; headline: string }> = {
  'will-fail': { title: 'Will fail', tone: 'critical', headline: 'The next node will fail' },
  'at-risk': { title: 'At risk', tone: 'warning', headline: 'The next node is at risk' },
  unknown: { title: 'Unknown', tone: 'blind', headline: 'What it launches could not be read' },
  'not-judged': { title: 'Not judged', tone: 'not-swept', headline: 'Preflight has not judged it' },
  clear: { title: 'Clear', tone: 'full', headline: 'Preflight found no risk' },
};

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

export const headlineOf = ({ verdict, stale }: RiskRow): string =>
  stale && verdict === 'clear' ? 'Its judgement is overdue' : VERDICTS[verdict].headline;

/** Its first cause, or why it has no verdict. */
export function riskSummaryOf({ verdict, stale, causes: [cause], unchecked }: RiskRow): string {
  if (cause) return causeText(cause);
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
          The failure has begun: <a href={findingHref(finding)}>see the finding</a>.
        </p>
      )}
      {notes.length > 0 && <p class="muted">{notes.join(' ')}</p>}
    </>
  );
}

export const riskCells = (risk: RiskRow): RowCells => ({
  badges: <RiskBadges risk={risk} />,
  name: riskNameOf(risk),
  place: placeText(risk),
  what: risk.finding ? 'It is failing already' : headlineOf(risk),
  why: riskSummaryOf(risk),
  hasFix: risk.causes.length > 0,
  isSilenced: risk.silencedBy !== undefined,
});

function Risk({ risk, regions, isUnfolded }: { risk: RiskRow; regions: number; isUnfolded: boolean }) {
  const { id, cluster, judgedAt, causes } = risk;
  const [cause] = causes;
  const others = causes.length > 1 ? `, with ${count(causes.length - 1, 'more cause')}` : '';
  return (
    <FoldRow
      {...riskCells(regions > 1 ? { ...risk, region: count(regions, 'region') } : risk)}
      aside={
        judgedAt && (
          <small>
            judged <Ago time={judgedAt} />
          </small>
        )
      }
      isOpen={isUnfolded && cause !== undefined}
    >
      <RiskNotes risk={risk} />
      {cause && <Fix fix={cause.fix} />}
      {id ? (
        <a href={riskHref(id)}>Open the risk's page{others}</a>
      ) : (
        <a href={placeHref(risk)}>{cluster ? "Open the cluster's page" : "See the account's coverage"}</a>
      )}
    </FoldRow>
  );
}

/** The regions of an account that could not be judged for one reason share a row. */
const rowKeyOf = (risk: RiskRow) =>
  risk.id ?? `${risk.account} ${risk.cluster ? `${risk.region}/${risk.cluster}` : riskSummaryOf(risk)}`;

/** The fixes of the first `unfolded` are shown at once. */
export const RiskRows = ({ risks, unfolded }: { risks: RiskRow[]; unfolded: number }) => (
  <div class="rows">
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
