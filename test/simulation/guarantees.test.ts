import { expect, it } from 'vitest';
import { DELIVERY_FAULTS, EFFECT_FAULTS } from './platform.js';
import { simulate } from './simulate.js';
import { READ_FAULTS } from './weather.js';

/** Chosen so that, between them, they have every fault. `npm run simulate` runs 1,000. */
const QUICK_SEEDS = [2, 3, 6, 7, 11, 12, 14, 15, 20, 72];

const outcomes = new Map();
async function outcomeOf(seed) {
  if (!outcomes.has(seed)) outcomes.set(seed, await simulate(seed));
  return outcomes.get(seed);
}

it.each(QUICK_SEEDS)('keeps the three guarantees in seed %i', async (seed) => {
  const { violations, counts } = await outcomeOf(seed);
  expect(violations).toEqual([]);
  expect(counts.findings).toBeGreaterThan(0);
});

it('has every fault in the quick set', async () => {
  const injected = [];
  for (const seed of QUICK_SEEDS) injected.push(...Object.keys((await outcomeOf(seed)).faults));
  const effects = [
    'write in dispatch',
    'enqueue in dispatch',
    'write in audit',
    'write in notify',
    'publish in notify',
  ];
  const wanted = [
    ...READ_FAULTS,
    ...DELIVERY_FAULTS,
    ...EFFECT_FAULTS.flatMap((fault) => effects.map((effect) => `${fault} ${effect}`)),
  ];
  expect(wanted.filter((fault) => !injected.includes(fault))).toEqual([]);
});

it('runs a seed the same way again', async () => {
  expect(await simulate(QUICK_SEEDS[1])).toEqual(await outcomeOf(QUICK_SEEDS[1]));
});
