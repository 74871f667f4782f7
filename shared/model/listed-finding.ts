import * as z from 'zod';
import { causeSchema, type Finding, findingSchema } from './finding.js';

/** A finding as lists show it: what filters and tables need, without the evidence. */
export const listedFindingSchema = findingSchema
  .omit({
    instances: true,
    causes: true,
    checked: true,
    unchecked: true,
    boots: true,
    timeline: true,
    changes: true,
    nextStep: true,
    history: true,
    sightings: true,
  })
  .extend({
    instances: z.array(z.object({ id: z.string() })),
    /** Those of earlier episodes, the latest first, so that an instance can be found after its finding has reopened. */
    earlierInstances: z.array(z.string()),
    nodes: z
      .array(z.string())
      .optional()
      .describe("Its machines' Node names, or host names. Absent from an older row."),
    mentions: z.array(z.string()).optional().describe('The other machines and AMIs that its causes and evidence name.'),
    amis: z.array(z.string()),
    causes: z.array(causeSchema.pick({ rule: true, confidence: true, summary: true, signature: true })),
  });

export type ListedFinding = z.infer<typeof listedFindingSchema>;

export const amisOf = (finding: Pick<Finding, 'instances'>): string[] => [
  ...new Set(finding.instances.flatMap((instance) => instance.ami ?? [])),
];

// Parsing drops the fields that the schema lacks.
export const listedOf = (finding: Finding, earlierInstances: string[] = []): ListedFinding =>
  listedFindingSchema.parse({ ...finding, earlierInstances, amis: amisOf(finding) });
