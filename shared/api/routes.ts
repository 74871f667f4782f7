export interface ApiRoute {
  method: 'GET' | 'POST' | 'DELETE';
  path: string;
  /** The least that a caller needs. Operators may call the readers' routes too. */
  access: 'reader' | 'operator';
}

/** The gateway's routes and the two managed policies are made from this list, so it imports nothing. */
export const ROUTES: readonly ApiRoute[] = [
  { method: 'GET', path: '/findings', access: 'reader' },
  { method: 'GET', path: '/findings/{id}', access: 'reader' },
  { method: 'GET', path: '/search', access: 'reader' },
  { method: 'GET', path: '/coverage', access: 'reader' },
  { method: 'GET', path: '/risks', access: 'reader' },
  { method: 'GET', path: '/summary', access: 'reader' },
  { method: 'GET', path: '/joins', access: 'reader' },
  { method: 'GET', path: '/inventory', access: 'reader' },
  { method: 'GET', path: '/rollout', access: 'reader' },
  { method: 'GET', path: '/report', access: 'reader' },
  { method: 'GET', path: '/rules', access: 'reader' },
  { method: 'GET', path: '/silences', access: 'reader' },
  { method: 'GET', path: '/silences/covers', access: 'reader' },
  { method: 'GET', path: '/silences/preview', access: 'reader' },
  { method: 'POST', path: '/silences', access: 'operator' },
  { method: 'POST', path: '/silences/{id}/extend', access: 'operator' },
  { method: 'DELETE', path: '/silences/{id}', access: 'operator' },
  { method: 'GET', path: '/sweeps', access: 'reader' },
  { method: 'POST', path: '/sweeps', access: 'operator' },
];
