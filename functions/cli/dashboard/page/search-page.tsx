import { useMemo } from 'preact/hooks';
import type { SearchResult } from '../../../../shared/api/search/answers.js';
import { caveatsOf, headlineOf, readSearch, type SearchOutcome } from '../../../../shared/api/search/read-search.js';
import { groupBy } from '../../../../shared/text/group-by.js';
import { count } from '../../../../shared/text/words.js';
import { apiUntil } from './api.js';
import { Loaded, useLoad } from './load.js';
import { Card, Title } from './parts.js';
import type { PageAddress } from './route.js';
import { ResultRow } from './search-rows.js';
import { useKeptState } from './visits.js';

const HEADINGS: Record<SearchResult['type'], string> = {
  account: 'Accounts',
  cluster: 'Clusters',
  gap: 'Coverage gaps',
  risk: 'Risks',
  finding: 'Findings',
  instance: 'Instances',
};

/** So that an account's many clusters do not push its findings off the screen. */
const FIRST_SHOWN = { findings: 50, others: 5 };

const Hint = () => (
  <p class="muted">
    Search by the id of an instance, finding, incident, risk or gap, by a Node's name, or by part of the name of an AMI,
    cluster, account, group or team. Resolved findings are included.
  </p>
);

function Results({ results, text }: { results: [SearchResult, ...SearchResult[]]; text: string }) {
  const [{ type }] = results;
  const [isWhole, setWhole] = useKeptState(`all ${type}`, false);
  const shown = isWhole ? results : results.slice(0, FIRST_SHOWN[type === 'finding' ? 'findings' : 'others']);
  return (
    <Card title={HEADINGS[type]} aside={<small>{count(results.length, 'result')}</small>} isList>
      <div class="rows results">
        {shown.map((result, i) => (
          <ResultRow key={i} result={result} text={text} />
        ))}
      </div>
      {shown.length < results.length && (
        <p class="more">
          <button type="button" onClick={() => setWhole(true)}>
            Show all {results.length} {HEADINGS[type].toLowerCase()}
          </button>
        </p>
      )}
    </Card>
  );
}

function Outcome({ outcome }: { outcome: SearchOutcome }) {
  const { items, text } = outcome;
  return (
    <>
      {caveatsOf(outcome).map((caveat) => (
        <p key={caveat} class="caveat">
          {caveat}
        </p>
      ))}
      {items.length === 0 && <Hint />}
      {groupBy(items, ({ type }) => type).map((results) => (
        <Results key={`${text} ${results[0].type}`} results={results} text={text} />
      ))}
    </>
  );
}

export function SearchPage({ route }: { route: PageAddress }) {
  const q = route.params.q?.trim() ?? '';
  // A search reads every finding.
  const state = useLoad(`search ${q}`, async (api) => (q ? readSearch(api, q) : null), { isCostly: true });
  const { data } = state;
  return (
    <>
      <div aria-live="polite">
        <Title isAllClear={data?.items.length === 0}>{data ? headlineOf(data) : 'Search'}</Title>
      </div>
      <Loaded state={state} what="search results">
        {(outcome) => (outcome ? <Outcome outcome={outcome} /> : <Hint />)}
      </Loaded>
    </>
  );
}

/** Above a finding that a search led to: why it did, which the finding itself may no longer show. */
export function ReachedBy({ id, text }: { id: string; text: string }) {
  // Asked once: a search reads every finding, and the finding below is whole without this note.
  const once = useMemo(() => readSearch(apiUntil(), text).catch(() => null), [text]);
  const { data } = useLoad(`reached by ${text}`, () => once);
  const result = data?.items.filter((one) => one.type === 'finding').find(({ finding }) => finding.id === id);
  if (!result) return null;
  const { type, ami, privateIp, state } = result.formerInstance ?? {};
  const facts = [state, type, ami, privateIp].filter(Boolean).join(' · ');
  return (
    <p class="caveat info">
      {result.why} {facts && <small>When last listed: {facts}</small>}
    </p>
  );
}
