import { useContext, useMemo } from 'preact/hooks';
import type { RuleEntry } from '../../../../shared/api/answers.js';
import { collect } from '../../../../shared/api/client.js';
import { MAX_FINDINGS_PER_PAGE } from '../../../../shared/api/limits.js';
import { exactName } from '../../../../shared/api/worst-findings.js';
import { KINDS, SEVERITIES } from '../../../../shared/model/finding.js';
import { count } from '../../../../shared/text/words.js';
import { api } from './api.js';
import { CoverageCaveat, useCoverage } from './coverage-caveat.js';
import { anyOf, type Filter, Filters, PLACE_FILTERS } from './filters.js';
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
  { name: 'group', label: 'Node group', placeholder: 'name, or gpu-*' },
  { name: 'accountName', label: 'Account name', placeholder: 'name, or prod-*' },
  ...PLACE_FILTERS.slice(1),
  { name: 'instance', label: 'Instance', placeholder: 'i-…' },
  { name: 'ami', label: 'AMI', placeholder: 'Id or name' },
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
  const read = useMemo(() => openFindingsReader(api, params), [round]);
  const state = useLoad('findings', () => read(wanted), wanted);
  // Coverage is listed by a cluster's exact name, so for a pattern every cluster counts.
  const place = { account: params.account, region: params.region, cluster: exactName(params.cluster) };
  const coverage = useCoverage(place);
  const isOutOfDate = useIsOutOfDate();
  const none = Object.keys(params).length > 0 ? 'No findings match these filters.' : 'No open findings.';
  return (
    <Loaded state={state}>
      {(list) => (
        <>
          <div class="tally" role="status">
            {(list.findings.length > 0 || (coverage.data && !isOutOfDate && !list.isPartial)) && (
              <p>{tallyOf(list, none)}</p>
            )}
            <CoverageCaveat coverage={coverage} place={place} />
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
  const rules = useLoad('rules', () => collect(api.items<RuleEntry>('/rules')));
  const usual: Filter[] = [
    STATUS,
    { name: 'severity', label: 'Severity', choices: anyOf(SEVERITIES) },
    { name: 'kind', label: 'Kind', choices: anyOf(KINDS) },
    { name: 'rule', label: 'Cause', choices: anyOf((rules.data ?? []).map(({ id }) => id).sort()) },
    { name: 'cluster', label: 'Cluster', placeholder: 'name, or prod-*' },
    { name: 'team', label: 'Team', placeholder: 'name, or web-*' },
  ];
  return (
    <>
      <Title>Findings</Title>
      <Filters route={route} usual={usual} rare={RARE_FILTERS} />
      <List key={href('', route.params)} params={route.params} />
    </>
  );
}
