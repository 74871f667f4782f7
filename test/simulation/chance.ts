import { createHash } from 'node:crypto';

/** Seeded choices. Each name is a stream of its own, so that one part's draws do not shift another's. */
export function chanceOf(seed: number, name: string) {
  let block = Buffer.alloc(0);
  let blocks = 0;
  function fraction(): number {
    if (block.length === 0) block = createHash('sha512').update(`${seed}/${name}/${blocks++}`).digest();
    const value = block.readUInt32BE() / 2 ** 32;
    block = block.subarray(4);
    return value;
  }
  /** Both ends included. */
  const between = (low: number, high: number) => low + Math.floor(fraction() * (high - low + 1));
  return {
    between,
    happens: (probability: number) => fraction() < probability,
    oneOf: <T>(items: readonly T[]) => items[between(0, items.length - 1)] as T,
  };
}

export type Chance = ReturnType<typeof chanceOf>;
