import type { Ledger } from '../../audit/ledger.ts';
import type { Tally } from '../../audit/tally.ts';
import type { Pipeline } from '../calls/pipeline.ts';
import type { Lease } from '../helper/lease.ts';
import type { Approvals } from '../owner/approvals.ts';
import type { Changes } from '../owner/changes.ts';
import type { Notifications } from '../owner/notifications.ts';
import type { Devices } from '../state/devices.ts';
import type { Facts } from '../state/facts.ts';
import type { Log } from '../state/log.ts';
import type { Settings } from '../state/settings.ts';
import type { ConsoleAddress } from './address.ts';

/** What the console listener is built from. */
export interface ConsoleParts {
  consoleAddress: ConsoleAddress;
  pipeline: Pipeline;
  devices: Devices;
  changes: Changes;
  approvals: Approvals;
  notifications: Notifications;
  lease: Lease;
  settings: Settings;
  facts: Facts;
  ledger: Ledger;
  tally: Tally;
  log: Log;
}
