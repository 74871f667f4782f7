import { useContext, useMemo } from 'preact/hooks';
import type { RuleEntry } from '../../../../shared/api/answers.js';
import { type ApiClient, collect } from '../../../../shared/api/client.js';
import { MAX_FINDINGS_PER_PAGE } from '../../../../shared/api/limits.js';
import { KINDS, SEVERITIES } from '../../../../shared/model/finding.js';
import { count } from '../../../../shared/text/words.js';
import { CoverageCaveat, useCoverage } from './coverage-caveat.js';
import { anyOf, FILTERS, type Filter, Filters } from './filters.js';
import { FindingRows } from './finding-rows.js';
import { type FindingList, openFindingsReader } from './findings-reader.js';
import { LiveContext, Loaded, useIsOutOfDate, useLoad } from './load.js';
import { Title } from './parts.js';
import { href, type PageAddress, type Params } from './route.js';
import { useKeptState } from './visits.js';

const STATUS: Filter = {
  name: 'status',
  label: 'Status',
  choices: [
    ['', 'open'],
    ['resolved', 'resolved'],
    ['all', 'all'],
  ],
};
const RARE_FILTERS: Filter[] = [
  FILTERS.group,
  { name: 'accountName', label: 'Account name', placeholder: 'name, or prod-*' },
  FILTERS.account,
  FILTERS.region,
  { name: 'instance', label: 'Instance', placeholder: 'i-…' },
  FILTERS.ami,
  { name: 'since', label: 'Open since (UTC)', isTime: true },
  { name: 'until', label: 'Open until (UTC)', isTime: true },
];

function tallyOf({ findings, hasMore }: FindingList, none: string): string {
  if (findings.length === 0) return none;
  return hasMore
    ? `The worst ${findings.length} findings. There are more.`
    : `${count(findings.length, 'finding')}, worst first.`;
}

function List({ params }: { params: Params }) {
  const [wanted, setWanted] = useKeptState('findings', MAX_FINDINGS_PER_PAGE);
  const { round } = useContext(LiveContext);
  // Each round reads afresh. Within one, more findings are added to those that have been read.
  const reading = useMemo((): { read?: ReturnType<typeof openFindingsReader> } => ({}), [round]);
  function load(api: ApiClient) {
    reading.read ??= openFindingsReader(api, params);
    return reading.read(wanted);
  }
  const state = useLoad(href('/findings', params), load, { extent: wanted });
  const coverage = useCoverage(params);
  const isOutOfDate = useIsOutOfDate();
  const none = Object.keys(params).length > 0 ? 'No findings match these filters.' : 'No open findings.';
  return (
    <Loaded state={state} what="the findings">
      {(list) => (
        <>
          <div class="tally" role="status">
            {(list.findings.length > 0 || (coverage.data && !isOutOfDate && !list.isPartial)) && (
              <p>{tallyOf(list, none)}</p>
            )}
            <CoverageCaveat coverage={coverage} place={params} />
          </div>
          {list.isPartial && (
            <p class="notice">
              There are too many findings to read them all. Older ones are missing, and may be worse.
            </p>
          )}
          <FindingRows findings={list.findings} until={params.until} />
          {list.hasMore && (
            <button type="button" onClick={() => setWanted(list.findings.length + MAX_FINDINGS_PER_PAGE)}>
              Show more findings
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}

export function FindingsPage({ route }: { route: PageAddress }) {
  const rules = useLoad('rules', (api) => collect(api.items<RuleEntry>('/rules')));
  const usual: Filter[] = [
    STATUS,
    { name: 'severity', label: 'Severity', choices: anyOf(SEVERITIES) },
    { name: 'kind', label: 'Kind', choices: anyOf(KINDS) },
    { name: 'rule', label: 'Cause', choices: anyOf((rules.data ?? []).map(({ id }) => id).sort()) },
    FILTERS.cluster,
    FILTERS.team,
  ];
  return (
    <>
      <Title>Findings</Title>
      <Filters route={route} usual={usual} rare={RARE_FILTERS} />
      <List key={href('', route.params)} params={route.params} />
    </>
  );
}
