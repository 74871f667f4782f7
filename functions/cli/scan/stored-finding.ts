import type { FindingRow } from '../../../shared/api/answers.js';
import { type ApiClient, collect } from '../../../shared/api/client.js';
import { readSearch, type SearchOutcome } from '../../../shared/api/search/read-search.js';
import { CallError, messageOf } from '../../../shared/model/errors.js';
import type { Finding } from '../../../shared/model/finding.js';
import { isInstanceId } from '../../../shared/model/finding-names.js';
import { findingsOfMachine, readMatchedEpisode } from '../api/finding-of.js';
import { type ApiOptions, connectApi } from '../deployment.js';

export interface StoredMachine {
  finding: Finding;
  instance: string;
}

/** A stack that has no search can still be asked for an instance. Its reader policy does not allow the route either. */
async function searchFor(api: ApiClient, text: string): Promise<SearchOutcome> {
  try {
    return await readSearch(api, text);
  } catch (error) {
    if (!(error instanceof CallError && ['403', '404'].includes(error.code ?? '') && isInstanceId(text))) throw error;
    const rows = await collect(api.items<FindingRow>('/findings', { instance: text }), 1);
    const items = rows.map((finding) => ({ type: 'finding', matched: 'instance', why: '', finding }) as const);
    return { text, items, omitted: 0, notRead: [], blindSpots: [] };
  }
}

/** A Node's name can have been several machines'. */
const MAX_FINDINGS = 10;

/** The worst stored finding of each machine that has had this id or Node name, or why there is none. */
export async function askDeployment(
  text: string,
  options: ApiOptions,
): Promise<{ machines: StoredMachine[]; whyNot: string }> {
  try {
    const api = await connectApi(options);
    const outcome = await searchFor(api, text);
    const machines = new Map<string, StoredMachine>();
    for (const result of findingsOfMachine(outcome).slice(0, isInstanceId(text) ? 1 : MAX_FINDINGS)) {
      const { finding, instance = text } = await readMatchedEpisode(api, result, text);
      if (!machines.has(instance)) machines.set(instance, { finding, instance });
    }
    const whyNot =
      outcome.notRead.length > 0 ? 'it is not in the stored findings that were read' : 'no stored finding lists it';
    return { machines: [...machines.values()], whyNot };
  } catch (error) {
    return { machines: [], whyNot: `the stored findings could not be read (${messageOf(error)})` };
  }
}
