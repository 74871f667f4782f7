export interface NodeRole {
  /** With its path. */
  arn: string;
  name: string;
}

/** One line of the control plane's logs that bears on the suspect. */
export interface ControlPlaneEvent {
  at: number;
  source: 'audit-log' | 'authenticator-log';
  /** `registered` is proof that the instance had a Node; `authenticated` is not. */
  outcome: 'registered' | 'authenticated' | 'refused';
  /** `role`: the line names only the role, so it may be about another instance. */
  about: 'instance' | 'role';
  /** One redacted line, for the timeline. */
  text: string;
}

export interface AccessEvidence {
  /** From the instance profile; for a terminated instance, from CloudTrail or its group. `null` when it has none. */
  nodeRole: NodeRole | null;
  /** Oldest first. Missing, with kind `skipped`, when the cluster does not log. */
  controlPlaneLog: ControlPlaneEvent[];
}
