import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { SweepStatuses } from '../../../../shared/api/answers.js';
import { unlessRouteMissing } from '../../../../shared/api/failures.js';
import {
  clusterOutcomeText,
  findingOutcomeText,
  isAwaited,
  OVERDUE_ADVICE,
  type SweepStatus,
  sweptText,
} from '../../../../shared/model/sweep-status.js';
import { duration, SECOND_MS } from '../../../../shared/model/time.js';
import { api } from './api.js';
import { LiveContext, useAction, useLoad } from './load.js';
import { Failure } from './parts.js';
import type { ClusterPlace } from './route.js';
import { stopSecondClick } from './silence-parts.js';

const POLL_MS = { waiting: 2 * SECOND_MS, overdue: 15 * SECOND_MS };
const WAITING = 'Sweep requested. Waiting for it to run, usually within a minute…';

/** A cluster, or with `id` one of its findings. */
type SweptPlace = ClusterPlace & { id?: string };

function statusText(status: SweepStatus, at: string, findingId?: string): string | undefined {
  const { state, requestedAt = at, sweptAt, clusters } = status;
  const [cluster] = clusters;
  if (state === 'waiting') return WAITING;
  if (state === 'overdue') {
    return `Still waiting ${duration(Date.parse(at) - Date.parse(requestedAt))} after the request. ${OVERDUE_ADVICE}`;
  }
  if (!sweptAt || !cluster) return undefined;
  return `${sweptText(sweptAt, at)}, ${findingId ? findingOutcomeText(cluster, findingId) : clusterOutcomeText(cluster)}.`;
}

/** Reads how the requested sweep stands: often while it is awaited, and then the whole page once it has run. */
function useSweepStatus({ account, region, cluster }: SweptPlace) {
  const { refresh } = useContext(LiveContext);
  const [polls, setPolls] = useState(0);
  const requests = useRef(0);
  const loading = useLoad(
    `sweep ${account}/${region}/${cluster}`,
    async (reads) => {
      const afterRequests = requests.current;
      const answer = await unlessRouteMissing(reads.get<SweepStatuses>('/sweeps', { account, region, cluster }));
      return { afterRequests, at: answer?.at, status: answer?.items[0] };
    },
    { extent: polls, isFleeting: true },
  );
  const { at, status, afterRequests = 0 } = loading.data ?? {};
  // What was read before this page's request says nothing of it.
  const state = afterRequests < requests.current ? 'waiting' : status?.state;
  const pollMs = state === 'waiting' || state === 'overdue' ? POLL_MS[state] : undefined;
  useEffect(() => {
    if (!pollMs || loading.isBusy) return;
    const timer = setTimeout(() => setPolls((last) => last + 1), pollMs);
    return () => clearTimeout(timer);
  }, [pollMs, loading.isBusy]);

  const wasAwaited = useRef(false);
  useEffect(() => {
    if (wasAwaited.current && state === 'swept') refresh();
    wasAwaited.current = pollMs !== undefined;
  }, [state]);

  const isCurrent = afterRequests === requests.current;
  return {
    at,
    status: isCurrent ? status : undefined,
    isWaiting: !isCurrent || (status !== undefined && isAwaited(status)),
    isTooOld: loading.data !== undefined && !status,
    error: loading.error,
    noteRequest: () => void requests.current++,
  };
}

export function SweepButton({ place }: { place: SweptPlace }) {
  const { account, region } = place;
  const { busy, done, error, run } = useAction();
  const sweep = useSweepStatus(place);
  const { at, status, isWaiting } = sweep;

  function text(): string | undefined {
    if (sweep.isTooOld)
      return done ? 'Sweep requested. To see when it has run, deploy this version of Rollcall.' : undefined;
    if (busy) return WAITING;
    if (sweep.error && isWaiting) return `Sweep requested. Whether it has run could not be read. ${sweep.error}`;
    if (status && at) return statusText(status, at, place.id);
    return isWaiting ? WAITING : undefined;
  }
  return (
    <div class="sweep" onClickCapture={stopSecondClick}>
      <button
        type="button"
        disabled={busy || (isWaiting && !sweep.error)}
        onClick={() => run(() => api.post('/sweeps', { account, region }).then(sweep.noteRequest))}
      >
        Sweep now
      </button>
      <p role="status" class={status?.state === 'overdue' ? 'failure' : undefined}>
        {text()}
      </p>
      <Failure error={error} />
    </div>
  );
}
