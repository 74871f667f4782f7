import { useContext, useState } from 'preact/hooks';
import { describeMatchers } from '../../../../shared/model/matchers.js';
import { isActive, type Silence } from '../../../../shared/model/silence.js';
import { duration, iso, MINUTE_MS } from '../../../../shared/model/time.js';
import { MASK } from '../../../../shared/text/masking/shapes.js';
import { api } from './api.js';
import { LiveContext, useAction } from './load.js';
import { Failure } from './parts.js';
import { Cover, type CoverLoading, usePreview } from './silence-cover.js';
import { LengthOptions, stopSecondClick } from './silence-parts.js';
import { utc } from './words.js';

interface DetailsProps {
  silence: Silence;
  /** Without it, this reads what the silence covers. */
  cover?: CoverLoading;
  /** Without it, the API has given it as active, which this machine's clock does not overrule. */
  mayHaveExpired?: boolean;
  onEnded?(ended: Silence): void;
}

const OwnCover = ({ matchers }: Silence) => <Cover state={usePreview(matchers)} matchers={matchers} isSaved />;

const History = ({ id, author, createdAt, extensions = [], endedBy }: Silence) => (
  <div class="silence-history">
    <small>
      {id}, made {utc(createdAt)} by {author}
    </small>
    {extensions.map(({ by, at, to }) => (
      <small key={to}>
        Extended {utc(at)} by {by}, until {utc(to)}
      </small>
    ))}
    {endedBy && <small>Ended by {endedBy}</small>}
  </div>
);

export function SilenceDetails({ silence: given, cover, mayHaveExpired, onEnded }: DetailsProps) {
  const { busy, error, run } = useAction();
  const { now } = useContext(LiveContext);
  // The API's answer to a change stands in until the page has been read again.
  const [changed, setChanged] = useState<{ from: string; to: Silence }>();
  const silence = changed?.to.id === given.id && changed.from === given.expiresAt ? changed.to : given;
  const { id, reason, matchers, expiresAt } = silence;
  const isOn = !silence.endedBy && (!mayHaveExpired || isActive(silence, now));

  const change = (request: () => Promise<Silence>) =>
    run(async () => {
      const to = await request();
      setChanged({ from: given.expiresAt, to });
      if (to.endedBy) onEnded?.(to);
    });
  function extend(form: HTMLFormElement) {
    const end = Date.parse(expiresAt) + Number(new FormData(form).get('minutes')) * MINUTE_MS;
    // A time and not a length, so that a request that is repeated extends it once.
    change(() => api.post(`/silences/${id}/extend`, { expiresAt: iso(end) }));
  }

  return (
    <div class={isOn ? 'silence' : 'silence ended'} onClickCapture={stopSecondClick}>
      <div class="spread silence-head">
        <div>
          <p>
            <b>{reason}</b>
            {reason.includes(MASK) && (
              <small class="below">Part of this reason looked like a secret, and was not kept.</small>
            )}
          </p>
          <code>{describeMatchers(matchers)}</code>
          <p aria-live="polite">
            {isOn ? 'Until' : 'Ended'} {utc(expiresAt)} UTC
            {isOn && isActive(silence, now) && (
              <small aria-live="off"> · {duration(Date.parse(expiresAt) - now)} left</small>
            )}
          </p>
        </div>
        {isOn && (
          <form
            class="silence-actions"
            onSubmit={(event) => {
              event.preventDefault();
              extend(event.currentTarget);
            }}
          >
            <select name="minutes" aria-label="Extend by">
              <LengthOptions prefix="+ " />
            </select>
            <button type="submit" disabled={busy}>
              Extend
            </button>
            <button type="button" disabled={busy} onClick={() => change(() => api.delete(`/silences/${id}`))}>
              End silence
            </button>
          </form>
        )}
      </div>
      <Failure error={error} />
      {isOn && (cover ? <Cover state={cover} matchers={matchers} isSaved /> : <OwnCover {...silence} />)}
      <History {...silence} />
    </div>
  );
}
