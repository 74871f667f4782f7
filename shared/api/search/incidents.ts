import { getIncident } from '../../store/alerts.js';
import { listPastEvents } from '../../store/past-events.js';
import type { Table } from '../../store/table.js';
import { MAX_SEARCH_RESULTS, MAX_SUMMARY_ITEMS } from '../limits.js';

/** A pager shows the id with a prefix, and with a number after the incident's first page. */
export const incidentIdIn = (text: string): string | undefined =>
  /^(?:rollcall-)?(inc-[0-9a-f]{16})(?:-\d+)?$/.exec(text)?.[1];

/** The ids of an open incident's findings and gaps. Of a closed one, only those that it paged for are kept. */
export async function readIncidentMembers(table: Table, id: string): Promise<{ ids: string[]; notRead: string[] }> {
  const open = await getIncident(table, id);
  if (open) {
    const ids = open.members.map(({ subject }) => subject.id);
    const isCut = ids.length > MAX_SEARCH_RESULTS;
    const notRead = isCut ? [`Only ${MAX_SEARCH_RESULTS} of its ${ids.length} findings were read.`] : [];
    return { ids: ids.slice(0, MAX_SEARCH_RESULTS), notRead };
  }
  const { events, truncated } = await listPastEvents(
    table,
    'pages',
    { from: 0, to: table.clock.now() },
    MAX_SUMMARY_ITEMS,
  );
  return {
    ids: [...new Set(events.filter((page) => incidentIdIn(page.id) === id).map(({ finding }) => finding))],
    notRead: truncated ? [`Only the newest ${MAX_SUMMARY_ITEMS} pages were read.`] : [],
  };
}
