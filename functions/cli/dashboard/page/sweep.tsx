import { api } from './api.js';
import { useAction } from './load.js';
import { Failure } from './parts.js';

export function SweepButton({
  place: { account, region },
}: {
  place: Record<'account' | 'region' | 'cluster', string>;
}) {
  const { busy, done, error, run } = useAction();
  return (
    <>
      <button type="button" disabled={busy} onClick={() => run(() => api.post('/sweeps', { account, region }))}>
        Sweep now
      </button>
      {done && <small role="status">Sweep requested. This page will show the result.</small>}
      <Failure error={error} />
    </>
  );
}
