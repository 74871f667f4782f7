import { useState } from 'preact/hooks';
import { collect } from '../../../../shared/api/client.js';
import { readCovers } from '../../../../shared/api/read-covers.js';
import type { Silence } from '../../../../shared/model/silence.js';
import { type Filter, Filters } from './filters.js';
import { Loaded, useLoad } from './load.js';
import { Card, Title } from './parts.js';
import type { PageAddress } from './route.js';
import { SilenceDetails } from './silence-details.js';
import { MatchersForm } from './silence-form.js';

const STATUS: Filter = {
  name: 'status',
  label: 'Status',
  choices: [
    ['', 'active'],
    ['all', 'also ended'],
  ],
};

const newestFirst = (a: Silence, b: Silence) => b.createdAt.localeCompare(a.createdAt) || b.id.localeCompare(a.id);

function SilenceList({ status }: { status: string }) {
  const state = useLoad(`silences ${status}`, (api) => collect(api.items<Silence>('/silences', { status })));
  // Read apart, so that a silence can be ended while what it covers cannot be read.
  const covers = useLoad('covers', readCovers);
  // One that was ended here keeps its place, or the next would slide under the pointer.
  const [ended, setEnded] = useState<Silence[]>([]);
  return (
    <Loaded state={state} what="the silences">
      {(read) => {
        const silences = [...new Map([...read, ...ended].map((silence) => [silence.id, silence])).values()];
        if (silences.length === 0) return <p class="empty">No {status === 'active' && 'active '}silences.</p>;
        return silences.sort(newestFirst).map((silence) => (
          <article key={silence.id} class="card">
            <SilenceDetails
              silence={silence}
              cover={{ ...covers, data: covers.data === null ? null : covers.data?.get(silence.id) }}
              mayHaveExpired={status !== 'active'}
              onEnded={(one) => setEnded((old) => [...old, one])}
            />
          </article>
        ));
      }}
    </Loaded>
  );
}

export function SilencesPage({ route }: { route: PageAddress }) {
  const { status = 'active' } = route.params;
  const [isMaking, setMaking] = useState(false);
  return (
    <>
      <div class="spread">
        <Title>Silences</Title>
        <button type="button" aria-expanded={isMaking} onClick={() => setMaking(!isMaking)}>
          {isMaking ? 'Close the form' : 'New silence'}
        </button>
      </div>
      {isMaking && (
        <Card title="New silence">
          <MatchersForm />
        </Card>
      )}
      <Filters route={route} usual={[STATUS]} />
      <SilenceList key={status} status={status} />
    </>
  );
}
