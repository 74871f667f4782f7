import { useEffect, useRef, useState } from 'preact/hooks';
import type { SourceAnswer } from '../source.js';
import { readSource } from './api.js';
import { ClusterPage } from './cluster-page.js';
import { CoveragePage } from './coverage-page.js';
import { FindingPage } from './finding-page.js';
import { FindingsPage } from './findings-page.js';
import { FreshnessContext, OutOfDateNotice, ReadStatus, useFreshness } from './freshness.js';
import { type Live, LiveContext } from './load.js';
import { OverviewPage } from './overview-page.js';
import { Title } from './parts.js';
import { REFRESH_MS } from './repeated-read.js';
import { RisksPage } from './risks-page.js';
import { RolloutsPage } from './rollouts-page.js';
import { href, type PageAddress, useRoute } from './route.js';
import { SearchBox } from './search-box.js';
import { ReachedBy, SearchPage } from './search-page.js';
import { SilencesPage } from './silences-page.js';
import { useScrollMemory } from './visits.js';
import { utc } from './words.js';

const PAGES = [
  { path: '/', title: 'Fleet', Page: OverviewPage },
  { path: '/findings', title: 'Findings', Page: FindingsPage },
  { path: '/rollouts', title: 'Rollouts', Page: RolloutsPage },
  { path: '/risks', title: 'Risks', Page: RisksPage },
  { path: '/coverage', title: 'Coverage', Page: CoveragePage },
  { path: '/silences', title: 'Silences', Page: SilencesPage },
];

function View({ route }: { route: PageAddress }) {
  const id = /^\/findings\/([\w-]+)$/.exec(route.path)?.[1];
  const { episode, q } = route.params;
  if (id)
    return (
      <>
        {q && <ReachedBy id={id} text={q} />}
        <FindingPage key={id} id={id} episode={episode} />
      </>
    );
  if (route.path === '/search') return <SearchPage route={route} />;
  if (route.path === '/cluster') return <ClusterPage route={route} />;
  const Page = PAGES.find(({ path }) => path === route.path)?.Page;
  return Page ? <Page route={route} /> : <Title>No such page</Title>;
}

function SourceBanner({ source }: { source: SourceAnswer }) {
  if (source.kind === 'deployment') return null;
  return (
    <p class="banner">
      <strong>{source.kind === 'sample' ? 'Sample fleet.' : `Fleet file ${source.name}.`}</strong>{' '}
      {source.kind === 'sample' ? 'This data is synthetic.' : 'This is a replay.'} Its clock is stopped at{' '}
      {utc(source.now)} UTC. No AWS account is read, and silences last until <code>rollcall ui</code> stops.
    </p>
  );
}

/** Reads again each minute while the tab is visible, and as soon as it becomes visible again. */
function useRounds(): Omit<Live, 'now'> {
  const [rounds, setRounds] = useState({ round: 0, askedRound: 0 });
  useEffect(() => {
    const whenSeen = () => document.hidden || setRounds((last) => ({ ...last, round: last.round + 1 }));
    const timer = setInterval(whenSeen, REFRESH_MS);
    document.addEventListener('visibilitychange', whenSeen);
    return () => {
      clearInterval(timer);
      document.removeEventListener('visibilitychange', whenSeen);
    };
  }, []);
  return { ...rounds, refresh: () => setRounds(({ round }) => ({ round: round + 1, askedRound: round + 1 })) };
}

export function App() {
  const route = useRoute();
  const { round, askedRound, refresh } = useRounds();
  const [source, setSource] = useState<SourceAnswer>();
  useEffect(() => {
    // Each view reports a server that has gone, through its own requests.
    readSource().then(setSource, () => undefined);
  }, [round]);

  const main = useRef<HTMLElement>(null);
  const freshness = useFreshness();
  useScrollMemory(main, route, freshness.isBusy);

  const section = `/${route.path.split('/')[1]}`;
  return (
    <LiveContext.Provider value={{ round, askedRound, refresh, now: source?.now ?? Date.now() }}>
      <FreshnessContext.Provider value={freshness}>
        <header class="top">
          <span class="brand">
            <img src="/icon.svg" alt="" /> Rollcall
          </span>
          <nav aria-label="Pages">
            {PAGES.map(({ path, title }) => (
              <a key={path} href={href(path)} aria-current={path === section ? 'page' : undefined}>
                {title}
              </a>
            ))}
          </nav>
          <SearchBox route={route} />
          <span class="clock">
            {source?.kind === 'deployment' && <span class="source">{source.name}</span>}
            <ReadStatus />
          </span>
          <button type="button" onClick={refresh}>
            Refresh
          </button>
        </header>
        {source && <SourceBanner source={source} />}
        <main ref={main} tabIndex={-1} class={freshness.isOutOfDate ? 'out-of-date' : undefined}>
          <OutOfDateNotice retry={refresh} />
          <View route={route} />
        </main>
      </FreshnessContext.Provider>
    </LiveContext.Provider>
  );
}
