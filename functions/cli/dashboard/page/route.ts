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

export type ClusterPlace = Record<'account' | 'region' | 'cluster', string>;

export const clusterHref = ({ account, region, cluster }: ClusterPlace): string =>
  href('/cluster', { account, region, cluster });

/** A cluster's page, or the coverage of an account whose clusters are not known. */
export const placeHref = ({
  account,
  region,
  cluster,
}: {
  account: string;
  region: string;
  cluster?: string;
}): string => (cluster ? clusterHref({ account, region, cluster }) : href('/coverage', { account }));

export const findingHref = (id: string, params?: Params): string => href(`/findings/${id}`, params);

export const riskHref = (id: string): string => href('/risks', { id });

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
