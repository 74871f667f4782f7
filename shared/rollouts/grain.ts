import { LAUNCH_TRAITS } from '../launches/record.js';
import type { TallyGrain } from '../launches/tally.js';
import { DAY_MS } from '../model/time.js';
import { type Dimension, traitNamesOf } from './dimensions.js';
import type { LaunchFilter } from './selection.js';

/** No finer than the rows and the filter need, so that a long window fits in memory. */
export function grainOf(by: readonly Dimension[], filter: LaunchFilter): TallyGrain {
  const needed = new Set<string>([
    ...traitNamesOf(by),
    ...Object.entries(filter).flatMap(([name, value]) => (value === undefined ? [] : name)),
  ]);
  if (needed.has('exactCluster')) needed.add('cluster');
  if (needed.has('family')) needed.add('type');
  if (needed.has('ami') || needed.has('amiName')) needed.add('ami').add('amiName');
  return { periodMs: needed.has('day') ? DAY_MS : Infinity, traits: LAUNCH_TRAITS.filter((name) => needed.has(name)) };
}
