import type { AwsSession } from '../aws/session.js';
import type { Cluster } from '../model/fleet.js';

export interface KubeResponse {
  status: number;
  /** Unzipped. */
  body: string;
}

/**
 * Makes one GET of a path with its query. Any HTTP status is an answer; without one it throws a `CallError`, of kind
 * `unreachable` when nothing could be connected to. A 413 asks for smaller pages.
 */
export type KubeTransport = (path: string) => Promise<KubeResponse>;

/** Finds the way to a cluster's API. Throws a `CallError` of kind `no-credentials` when there is none. */
export type Connect = (cluster: Cluster, aws: AwsSession) => Promise<KubeTransport>;
