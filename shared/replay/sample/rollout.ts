import { MINUTE_MS, SECOND_MS } from '../../model/time.js';
import type { GroupBuilder } from '../builder/group.js';
import { IMAGES } from '../builder/images.js';
import type { RegionBuilder } from '../builder/region.js';

type InstanceType = GroupBuilder['template']['type'];

const NEW_RELEASE = 'v20260912';
const [GOOD, SLOW, FLAKY] = ['m6i.large', 'c7i.2xlarge', 'm7i.xlarge'] as const;

const LOST_RACE =
  '[    4.918306] nodeadm[1502]: fatal cli/main.go:36 Command failed {"error": "failed to get instance details: network is unreachable"}';

/** Around the minute that every other node of the sample takes. */
const usualSeconds = (n: number) => 48 + ((n * 7) % 25);

/** A pool that has launched each type for the last 40 minutes, and then moves to the new release. */
function rollOut(region: RegionBuilder, cluster: string, types: readonly InstanceType[], launches: number): void {
  const { fleet } = region;
  const pool = region.cluster(cluster, { team: 'platform' }).group('runners', { kind: 'karpenter' });
  const launch = (n: number, at = fleet.now) => {
    pool.template.type = types[n % types.length] ?? pool.template.type;
    return pool.launch(at);
  };
  // Enough of them for the difference to be more than chance.
  const earlier = 2 * launches;
  for (let n = 0; n < earlier; n++) {
    const at = fleet.now - 2 * MINUTE_MS - (earlier - n) * 38 * SECOND_MS;
    launch(n, at).join(at + usualSeconds(n) * SECOND_MS);
  }
  fleet.after(MINUTE_MS, () => {
    const name = IMAGES[pool.image].name(pool.cluster.version).replace(/v\d+$/, NEW_RELEASE);
    pool.template.imageId = pool.registerImage(name);
    pool.template.version += 1;
  });
  let flakyLaunches = 0;
  for (let n = 0; n < launches; n++) {
    fleet.after(2 * MINUTE_MS + n * 30 * SECOND_MS, () => {
      const machine = launch(n);
      const { type } = pool.template;
      if (type === FLAKY && flakyLaunches++ % 3 !== 1) {
        machine.printed(LOST_RACE);
        // Karpenter removes an instance that has not registered after 15 minutes.
        fleet.after(15 * MINUTE_MS, () => machine.terminate());
      } else fleet.after((usualSeconds(n) + (type === SLOW ? 150 : 0)) * SECOND_MS, () => machine.join());
    });
  }
}

/** A new AMI release does well on one type. On another it is slow, and on a third most launches fail. */
export function unevenRollout(canary: RegionBuilder, next: RegionBuilder): void {
  rollOut(canary, 'ci-canary', [GOOD], 6);
  rollOut(next, 'ci', [SLOW, FLAKY, SLOW, GOOD, SLOW, FLAKY], 30);
}
