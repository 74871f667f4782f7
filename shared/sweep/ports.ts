import type { AwsEnvironment } from '../aws/session.js';
import type { AuditSettings } from '../config/audit-settings.js';
import type { FleetSettings } from '../config/fleet-settings.js';
import type { Connect } from '../kubernetes/transport.js';
import type { Scope } from '../model/fleet.js';
import type { SweepJob } from '../model/schedule.js';
import type { Table } from '../store/table.js';

/** The outside world: live, or answered from a fleet file. */
export interface World {
  aws: AwsEnvironment;
  connect: Connect;
}

export interface Log {
  info(message: string, fields: Record<string, unknown>): void;
  warn(message: string, fields: Record<string, unknown>): void;
  error(message: string, fields: Record<string, unknown>): void;
}

export interface DispatchPorts {
  aws: AwsEnvironment;
  /** Where Rollcall itself is deployed. */
  home: Scope;
  settings: FleetSettings;
  table: Table;
  /** Returns the jobs that the queue took. */
  enqueue(jobs: SweepJob[]): Promise<SweepJob[]>;
  log: Log;
}

export interface SweepPorts extends World {
  home: Scope;
  settings: FleetSettings & AuditSettings;
  table: Table;
  log: Log;
}
