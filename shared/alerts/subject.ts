import type { AlertSubject } from '../model/alert.js';
import type { CoverageGap } from '../model/coverage.js';
import { firstSeenOf } from '../model/failure-start.js';
import { isFirm } from '../model/finding.js';
import { KIND_TRAITS, type KindTraits } from '../model/kinds.js';
import type { ListedFinding } from '../model/listed-finding.js';
import { GAP_KIND } from '../model/silence.js';
import { namesOf } from '../text/ami.js';
import { truncate } from '../text/truncate.js';

const MAX_SUMMARY_CHARS = 160;

export function subjectOf(source: ListedFinding | CoverageGap): AlertSubject {
  const { id, resolvedAt, resolution } = source;
  const ending = source.status === 'resolved' ? { resolvedAt, resolution } : {};
  if ('coverage' in source) {
    const { account, accountName, region, cluster, team, tags, status, instances, reason = 'error' } = source.coverage;
    // A blind cluster keeps its count when its instances were listed and could not be confirmed.
    const blind = instances > 0 ? 'Instances cannot be checked' : 'Nothing can be read';
    const summary = `${status === 'blind' ? blind : 'Nodes cannot be read'} (${reason})`;
    const place = { account, accountName, region, cluster, team, tags };
    return { id, kind: GAP_KIND, severity: 'warning', ...place, summary, amis: [], since: source.lostAt, ...ending };
  }
  const { kind, severity, account, accountName, region, cluster, group, team, tags, impact, amis, setApartBy } = source;
  const [first] = source.causes;
  return {
    ...{ id, kind, severity, account, accountName, region, cluster, group, team, tags, impact, amis, setApartBy },
    instanceCount: source.instanceCount,
    amiNames: source.amiNames && namesOf(amis, source.amiNames),
    summary: truncate(source.summary, MAX_SUMMARY_CHARS),
    cause: first && { rule: first.rule, confidence: first.confidence, signature: first.signature },
    predicted: source.predicted,
    since: source.failingSince,
    firstSeen: firstSeenOf(source),
    ...ending,
  };
}

/** A coverage gap has none. */
export const findingTraitsOf = ({ kind }: Pick<AlertSubject, 'kind'>): KindTraits | undefined =>
  kind === GAP_KIND ? undefined : KIND_TRAITS[kind];

/** The rule of its cause, when that is `confirmed` or `likely`. */
export const firmRuleOf = ({ cause }: Pick<AlertSubject, 'cause'>): string | undefined =>
  cause && isFirm(cause) ? cause.rule : undefined;
