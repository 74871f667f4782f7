import { useContext, useMemo, useState } from 'preact/hooks';
import type { CoverageRow, RuleEntry } from '../../../../shared/api/answers.js';
import { collect } from '../../../../shared/api/client.js';
import { KINDS, SEVERITIES } from '../../../../shared/model/finding.js';
import { count } from '../../../../shared/text/words.js';
import { api } from './api.js';
import { anyOf, type Filter, Filters, PLACE_FILTERS } from './filters.js';
import { FindingRows } from './finding-rows.js';
import { openFindingsReader } from './findings-reader.js';
import { gapsOf } from './fleet.js';
import { LiveContext, Loaded, useLoad } from './load.js';
import { Title } from './parts.js';
import { href, type PageAddress, type Params } from './route.js';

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
  ...PLACE_FILTERS.slice(1),
  { name: 'instance', label: 'Instance', placeholder: 'i-…' },
  { name: 'ami', label: 'AMI', placeholder: 'Id or name' },
  { name: 'since', label: 'Open since (UTC)', isTime: true },
  { name: 'until', label: 'Open until (UTC)', isTime: true },
];

/** Few findings mean little where coverage is not full. */
function CoverageCaveat({ params: { account, region, cluster } }: { params: Params }) {
  const { data = [] } = useLoad(`${account} ${region}`, () =>
    collect(api.items<CoverageRow>('/coverage', { account, region })),
  );
  const gaps = gapsOf(data.filter((row) => !cluster || !row.cluster || row.cluster === cluster));
  if (gaps.length === 0) return null;
  return (
    <p class="caveat">
      Findings may be missing because of{' '}
      <a href={href('/coverage', { account, region })}>{count(gaps.length, 'gap')} in coverage</a>.
    </p>
  );
}

function List({ params }: { params: Params }) {
  const [batches, setBatches] = useState(1);
  const { round } = useContext(LiveContext);
  // Each round reads afresh. Within one, older findings are added to those that have been read.
  const read = useMemo(() => openFindingsReader(api, params), [round]);
  const state = useLoad('findings', () => read(batches), batches);
  const none = Object.keys(params).length > 0 ? 'No findings match these filters' : 'No open findings';
  return (
    <Loaded state={state}>
      {({ findings, hasMore }) => (
        <>
          <p class="tally" role="status">
            {findings.length > 0 ? `${count(findings.length, 'finding')}, worst first` : none}
            {hasMore ? ', among the newest. Older ones have not been read.' : '.'}
          </p>
          <CoverageCaveat params={params} />
          <FindingRows findings={findings} />
          {hasMore && (
            <button type="button" onClick={() => setBatches(batches + 1)}>
              Read older findings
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
    ...PLACE_FILTERS.slice(0, 1),
  ];
  return (
    <>
      <Title>Findings</Title>
      <Filters route={route} usual={usual} rare={RARE_FILTERS} />
      <List key={href('', route.params)} params={route.params} />
    </>
  );
}
