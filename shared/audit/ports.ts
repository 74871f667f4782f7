import type { KeptCredentials } from '../aws/kept-credentials.js';
import type { AlertSettings } from '../config/alert-settings.js';
import type { AuditSettings } from '../config/audit-settings.js';
import type { FleetSettings } from '../config/fleet-settings.js';
import type { World } from '../kubernetes/world.js';
import type { Scope } from '../model/fleet.js';
import type { Log } from '../model/log.js';
import type { Table } from '../store/table.js';

export interface SweepPorts extends World {
  home: Scope;
  settings: FleetSettings & AuditSettings & { alerts: AlertSettings };
  table: Table;
  log: Log;
  /** Without it, every sweep assumes its role. */
  keptCredentials?: KeptCredentials;
  /** No other sweep follows, so preflight leaves no cluster for one. */
  isOneLook?: boolean;
  /** What `doctor` expects each member role to be tagged with. */
  memberRoleVersion?: string;
}
