import * as z from 'zod';
import type { Cluster } from './fleet.js';

/** What `rollcall onboard` needs to know of an EKS cluster. It rides on the coverage row, since its user may have no way into the account. */
export const clusterAccessSchema = z.object({
  arn: z.string(),
  /** Whom Rollcall presents to the cluster. */
  principalArn: z.string().optional(),
  authenticationMode: z.enum(['CONFIG_MAP', 'API_AND_CONFIG_MAP', 'API']),
  /** Absent when the endpoint is open to the internet, where a relay has no use. */
  relay: z
    .object({ vpcId: z.string(), subnetIds: z.array(z.string()), endpoint: z.string(), securityGroupId: z.string() })
    .optional(),
});

export type ClusterAccess = z.infer<typeof clusterAccessSchema>;

/** Undefined for a self-run cluster. */
export function clusterAccessOf({ eks }: Cluster, principalArn: string | undefined): ClusterAccess | undefined {
  if (!eks) return undefined;
  const { arn, authenticationMode, vpcId, subnetIds, endpoint } = eks;
  const securityGroupId = eks.clusterSecurityGroupId ?? eks.additionalSecurityGroupIds[0];
  const isOpen = eks.publicAccess && eks.publicAccessCidrs.includes('0.0.0.0/0');
  const relay = !isOpen && vpcId && endpoint && securityGroupId && { vpcId, subnetIds, endpoint, securityGroupId };
  return { arn, authenticationMode, ...(principalArn && { principalArn }), ...(relay && { relay }) };
}
