import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../../shared/model/time.js';

interface Timer {
  at: number;
  run: () => void;
}

/** Time that moves only when everything waits for it, so that handlers interleave as they would, and the same way on every run. */
export class VirtualTime implements Clock {
  #now: number;
  #timers: Timer[] = [];
  /** The real work that time must wait for, one piece after another. */
  #work: Promise<unknown> = Promise.resolve();

  constructor(startAt: number) {
    this.#now = startAt;
  }

  now = () => this.#now;
  sleep = (ms: number) => new Promise<void>((wake) => this.after(ms, wake));

  after(ms: number, run: () => void): Timer {
    const timer = { at: this.#now + Math.max(0, ms), run };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return timer;
  }

  cancel(timer: Timer): void {
    this.#timers = this.#timers.filter((other) => other !== timer);
  }

  /** Does real I/O in no virtual time. */
  instantly<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#work.then(work);
    this.#work = result.catch(() => {});
    return result;
  }

  /** `onMove` sees each new time first. The product's deadlines use `setTimeout`, so that is virtual meanwhile. */
  async runUntil(endAt: number, onMove: (now: number) => void): Promise<void> {
    const { setTimeout, clearTimeout } = globalThis;
    Object.assign(globalThis, {
      setTimeout: (run: () => void, ms = 0) => this.after(ms, run),
      clearTimeout: (timer) => (timer?.run ? this.cancel(timer) : clearTimeout(timer)),
    });
    try {
      for (await this.#idle(); this.#timers[0] && this.#timers[0].at <= endAt; await this.#idle()) {
        const timer = this.#timers.shift() as Timer;
        if (timer.at > this.#now) onMove(timer.at);
        this.#now = timer.at;
        timer.run();
      }
    } finally {
      Object.assign(globalThis, { setTimeout, clearTimeout });
    }
  }

  async #idle(): Promise<void> {
    for (let seen: unknown; seen !== this.#work; await setImmediate()) {
      seen = this.#work;
      await seen;
    }
  }
}
