import { worstFirst } from '../../model/finding-order.js';
import { RISK_STATES } from '../../model/risk-row.js';
import type { SearchResult } from './answers.js';

/** Places before their findings, of which there can be too many for a page. */
const TYPES: readonly SearchResult['type'][] = ['account', 'cluster', 'gap', 'risk', 'finding', 'instance'];

export function bestResultFirst(a: SearchResult, b: SearchResult): number {
  if (a.type === 'finding' && b.type === 'finding') return worstFirst(a.finding, b.finding);
  if (a.type === 'risk' && b.type === 'risk')
    return RISK_STATES.indexOf(a.risk.verdict) - RISK_STATES.indexOf(b.risk.verdict);
  if (a.type === 'cluster' && b.type === 'cluster') return closenessOf(a) - closenessOf(b);
  return TYPES.indexOf(a.type) - TYPES.indexOf(b.type);
}

/** Of the names that contain the text, the shortest is nearest to it. */
const closenessOf = ({ matched, coverage }: Extract<SearchResult, { type: 'cluster' }>): number =>
  matched === 'cluster' ? coverage.cluster.length : Number.MAX_SAFE_INTEGER;
