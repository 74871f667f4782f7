import type { Autoscaler } from '../model/autoscaling.js';
import { steadySince } from '../model/event-runs.js';
import { isPodOf } from '../model/pods.js';
import { ifRead } from '../model/reading.js';
import { MINUTE_MS } from '../model/time.js';
import { listWarnings } from './events.js';
import type { KubeReader } from './reader.js';

/** The kubelet waits at most five minutes between restarts, and repeats its Event as often. */
const BACK_OFF_MS = 7 * MINUTE_MS;
/** A container that has run for this long is taken to be well. */
const SHORT_RUN_MS = 3 * MINUTE_MS;

/**
 * A Deployment whose pod crashes after it has started is Available for a moment at each restart, so its condition is
 * never old. The kubelet's Event dates such an outage. An autoscaler whose condition has not just changed costs no request.
 */
export const datingCrashLoops = (
  kube: KubeReader,
  autoscalers: readonly Autoscaler[],
  now: number,
): Promise<Autoscaler[]> =>
  Promise.all(
    autoscalers.map(async (autoscaler) => {
      const { downSince, upSince = 0, namespace } = autoscaler;
      const changedAt = downSince ?? upSince;
      if (now - changedAt >= (downSince === undefined ? SHORT_RUN_MS : BACK_OFF_MS)) return autoscaler;
      const warnings = (await ifRead(() => listWarnings(kube, namespace))) ?? [];
      const backOffs = warnings.filter(
        (event) =>
          event.reason === 'BackOff' && now - event.at < BACK_OFF_MS && isPodOf(event, 'Deployment', autoscaler),
      );
      if (backOffs.length === 0) return autoscaler;
      const since = Math.min(changedAt, ...backOffs.map(steadySince));
      return { ...autoscaler, downSince: since, upSince: undefined };
    }),
  );
