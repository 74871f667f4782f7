import * as z from 'zod';
import { accountIdSchema, regionSchema } from './fleet-settings.js';

const SECRET_NAME_OR_ARN = /^(arn:[a-z-]+:secretsmanager:[a-z0-9-]+:\d{12}:secret:)?[\w/+=.@-]{1,512}$/;

export const kubeconfigSettingsSchema = z
  .array(
    z.strictObject({
      cluster: z.string().min(1).describe("The cluster's name, as its instances' tags have it."),
      account: accountIdSchema.optional().describe("The cluster's account. Without it, any."),
      region: regionSchema.optional().describe("The cluster's region. Without it, any."),
      secret: z
        .string()
        .regex(SECRET_NAME_OR_ARN, 'must be the name or ARN of a Secrets Manager secret')
        .describe('The name or ARN of the Secrets Manager secret that holds the kubeconfig.'),
    }),
  )
  .default([])
  .describe('Kubeconfigs for self-run clusters (kops, OpenShift, Cluster API). EKS clusters need none.');

export type KubeconfigSettings = z.infer<typeof kubeconfigSettingsSchema>;
