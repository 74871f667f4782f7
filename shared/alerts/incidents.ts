import type { Subject } from '../model/alert.js';
import type { Incident, Member } from '../model/incident.js';
import { GAP_KIND } from '../model/silence.js';
import { HOUR_MS } from '../model/time.js';
import { stableKey } from './keys.js';
import { firmRuleOf } from './subject.js';

/** An incident takes more findings until none has joined for this long. */
const JOIN_WINDOW_MS = HOUR_MS;
/** About 500 findings. It leaves room, in DynamoDB's 400 KB, for each to grow; more open a second incident. */
const MAX_INCIDENT_BYTES = 250_000;

export const isOpen = ({ subject }: Pick<Member, 'subject'>): boolean => subject.resolvedAt === undefined;

/** What findings must share to be one incident: the cause, or failing that the AMI, or failing that the kind. */
function keyOf(subject: Subject): string {
  const rule = firmRuleOf(subject);
  if (rule) return `cause:${rule}`;
  if (subject.kind === GAP_KIND) return `gap:${subject.summary}`;
  const [ami] = subject.amis.toSorted();
  return ami && subject.kind !== 'stale-node' ? `ami:${ami}` : `kind:${subject.kind}`;
}

/**
 * Brings the incidents that hold a finding up to date. It stays in them when its cause is found or changes, since
 * moving it would close one page and open another. An incident that is unchanged is returned as the same object.
 */
export function follow(incidents: readonly Incident[], update: Member, confirmed: boolean): Incident[] {
  return incidents.map((incident) => {
    const member = incident.members.find(({ subject }) => subject.id === update.subject.id);
    if (!member || incident.closing) return incident;

    if (!isOpen(member) && member.episode !== update.episode) {
      if (!confirmed) return incident;
      // Back after a long time, it is news, though other findings have kept its old incident open.
      if (!update.flapping && incident.members.length > 1) {
        return { ...incident, members: incident.members.filter((other) => other !== member) };
      }
    }
    const next = { ...member, ...update, worsened: member.worsened };
    const keys = firmRuleOf(next.subject) ? [...new Set([...incident.keys, keyOf(next.subject)])] : incident.keys;
    return { ...incident, keys, members: incident.members.map((other) => (other === member ? next : other)) };
  });
}

/** Puts a finding in an incident of the route, unless it is in one already. */
export function admit(incidents: readonly Incident[], member: Member, route: string, now: number): readonly Incident[] {
  const onRoute = incidents.filter((incident) => incident.route === route);
  const holdsIt = ({ members }: Incident) =>
    members.some(({ subject, episode }) => subject.id === member.subject.id && episode === member.episode);
  if (onRoute.some(holdsIt)) return incidents;

  const key = keyOf(member.subject);
  const host = onRoute
    .filter(({ keys, closing, joinedAt }) => keys.includes(key) && !closing && now - joinedAt <= JOIN_WINDOW_MS)
    .sort((a, b) => a.openedAt - b.openedAt)
    .find((incident) => Buffer.byteLength(JSON.stringify(incident)) < MAX_INCIDENT_BYTES);
  if (host) {
    const joined = { ...host, joinedAt: now, members: [...host.members, member] };
    return incidents.map((incident) => (incident === host ? joined : incident));
  }
  const id = stableKey('inc', route, member.subject.id, member.episode, now);
  return [
    ...incidents,
    { id, route, keys: [key], members: [member], openedAt: now, joinedAt: now, sent: 0, toldRules: [] },
  ];
}
