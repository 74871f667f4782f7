import { useEffect, useState } from 'preact/hooks';

export type Params = Record<string, string | undefined>;

/** All that a view shows is named in the address, so that a link to it survives a reload. */
export interface PageAddress {
  path: string;
  params: Params;
}

export function href(path: string, params: Params = {}): string {
  const query = new URLSearchParams(Object.entries(params).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return `#${path}${query.size > 0 ? `?${query}` : ''}`;
}

export const clusterHref = ({ account, region, cluster }: Record<'account' | 'region' | 'cluster', string>): string =>
  href('/cluster', { account, region, cluster });

function currentRoute(): PageAddress {
  const [path, ...query] = location.hash.slice(1).split('?');
  return { path: path || '/', params: Object.fromEntries(new URLSearchParams(query.join('?'))) };
}

export function useRoute(): PageAddress {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = () => setRoute(currentRoute());
    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}

/** Changes some of the current view's parameters. */
export function setParams(changes: Params): void {
  const { path, params } = currentRoute();
  location.hash = href(path, { ...params, ...changes });
}
