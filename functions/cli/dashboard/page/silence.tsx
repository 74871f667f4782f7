// What the pages of a finding and of a cluster need in order to silence it.
import type { FindingDetail } from '../../../../shared/api/answers.js';
import { firmCause } from '../../../../shared/model/finding.js';
import type { Matchers } from '../../../../shared/model/silence.js';

export { SilenceDetails } from './silence-details.js';
export { SilenceForm } from './silence-form.js';

export function reachesOf(finding: FindingDetail): Record<string, Matchers> {
  const { id, account, region, cluster, group } = finding;
  const rule = firmCause(finding)?.rule;
  return {
    'This finding': { finding: id },
    'This node group': { account, region, cluster, group },
    'This cluster': { account, region, cluster },
    ...(rule && { 'This cause, in every cluster': { rule } }),
  };
}
