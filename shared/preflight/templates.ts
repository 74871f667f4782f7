import { listCurrentTemplates, readLaunchConfiguration, readTemplate, TEMPLATE_CALL } from '../aws/launch-templates.js';
import type { EvidenceSources } from '../evidence/collector.js';
import { isCallError } from '../model/errors.js';
import type { LaunchSource, MachineTemplate, TemplateReference } from '../model/launch-template.js';
import type { GoneSource } from '../model/planned-launch.js';
import { attempt, ifRead, type Reading } from '../model/reading.js';
import { unresolvedBy } from './spec-parts.js';

/** A page of the account's templates is worth asking for when it can save this many requests. */
const TEMPLATES_PER_PAGE = 2;

const CONFIGURATION_CALL = 'autoscaling:DescribeLaunchConfigurations';
const SWITCHED_OFF = 'Its answer holds user data, and reading that is switched off (readUserData).';
const OLDER_ROLE = 'Denied: allow it or, if the member role is older than preflight, deploy that again.';

export type ReadTemplate = (source: LaunchSource) => Promise<Reading<MachineTemplate | GoneSource>>;

export interface Templates {
  read: ReadTemplate;
  /** Only from the list, for a group that may be no cluster's and so is worth no request of its own. */
  listed(source: LaunchSource): Promise<MachineTemplate | undefined>;
}

/** Reads each template once. Where about `expected` will be asked for, one list stands in for most of the requests. */
export function openTemplates(
  expected: number,
  { aws, once, settings }: Pick<EvidenceSources, 'aws' | 'once' | 'settings'>,
): Templates {
  const maxPages = Math.floor(expected / TEMPLATES_PER_PAGE);
  const list = () => once('templates', () => listCurrentTemplates(aws, Math.max(1, maxPages)).catch(unlisted));

  async function template(reference: TemplateReference): Promise<MachineTemplate | GoneSource> {
    const listed = maxPages > 0 ? await list() : undefined;
    try {
      return listed?.(reference) ?? (await readTemplate(aws, reference));
    } catch (error) {
      if (!isCallError(error, 'not-found')) throw error;
      const name = [reference.name, reference.id && reference.name ? `(${reference.id})` : reference.id];
      const label = name.filter(Boolean).join(' ');
      return error.code?.includes('VersionNotFound')
        ? { what: 'launch template version', name: `${reference.version} of ${label}` }
        : { what: 'launch template', name: label };
    }
  }

  const configuration = async (name: string): Promise<MachineTemplate | GoneSource> =>
    (await readLaunchConfiguration(aws, name)) ?? { what: 'launch configuration', name };

  const read: ReadTemplate = async (source) => {
    const [call, name, request] =
      'template' in source
        ? [TEMPLATE_CALL, JSON.stringify(source.template), () => template(source.template)]
        : [CONFIGURATION_CALL, source.configuration, () => configuration(source.configuration)];
    if (!settings.readUserData) return unresolvedBy(call, SWITCHED_OFF);
    const reading = await attempt(call, () => once(`${call} ${name}`, request));
    return !reading.ok && reading.kind === 'denied'
      ? { ...reading, reason: `${OLDER_ROLE} ${reading.reason}` }
      : reading;
  };

  async function listed(source: LaunchSource): Promise<MachineTemplate | undefined> {
    if (!settings.readUserData || !('template' in source)) return undefined;
    return await ifRead(async () => (await list())?.(source.template));
  }

  return { read, listed };
}

/** A role that may not list them may not read one either, so a refusal is passed on and costs no further request. */
function unlisted(error: unknown): undefined {
  if (isCallError(error, 'denied')) throw error;
}
