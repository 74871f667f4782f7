import type { FindingDetail } from '../../../shared/api/answers.js';
import type { ApiClient } from '../../../shared/api/client.js';
import type { ResultOf } from '../../../shared/api/search/answers.js';
import type { SearchOutcome } from '../../../shared/api/search/read-search.js';
import { isSameNode, machineNameOf } from '../../../shared/model/finding-names.js';

/** Of a search for an instance or a Node, the findings that it is in, or was. Worst first. */
export const findingsOfMachine = ({ items }: SearchOutcome): ResultOf<'finding'>[] =>
  items.filter((one) => one.type === 'finding').filter(({ matched }) => matched === 'instance' || matched === 'node');

/** The episode that matched, with the machine in its list even if it has since dropped out. `instance` is its id. */
export async function readMatchedEpisode(api: ApiClient, result: ResultOf<'finding'>, text: string) {
  const { finding: row, formerInstance: former } = result;
  const read = (episode?: number) => api.get<FindingDetail>(`/findings/${row.id}`, { episode });
  const idIn = ({ instances }: FindingDetail) =>
    instances.find((one) => one.id === text || one.id === former?.id || isSameNode(machineNameOf(one) ?? one.id, text))
      ?.id;
  const finding = await read(result.episode);
  if (former && !idIn(finding))
    return { finding: { ...finding, instances: [...finding.instances, former] }, instance: former.id };
  // An earlier version kept the ids of earlier episodes without saying of which.
  for (const { episode } of !idIn(finding) && row.earlierInstances.includes(text) ? finding.episodes : []) {
    const earlier = await read(episode);
    if (idIn(earlier)) return { finding: earlier, instance: text };
  }
  return { finding, instance: idIn(finding) };
}
