import type { Database } from '../../../audit/schema.ts';
import type { Pipeline } from '../../calls/pipeline.ts';
import type { Tool } from '../../calls/tool.ts';
import type { Lease } from '../../helper/lease.ts';
import type { Approvals } from '../../owner/approvals.ts';
import type { Notifications } from '../../owner/notifications.ts';
import type { Connectors } from '../../state/connectors.ts';
import type { Devices } from '../../state/devices.ts';
import type { PairingCodes } from '../../state/pairing-codes.ts';
import type { Settings } from '../../state/settings.ts';
import { accessTools } from './access-tools.ts';
import { approvalTools } from './approval-tools.ts';
import { auditTools } from './audit-tools.ts';
import { deviceTools } from './device-tools.ts';
import { gatewayTools, type Running } from './gateway-tools.ts';
import { notificationTools } from './notification-tools.ts';
import { replayTool } from './replay-tool.ts';
import { settingsTools } from './settings-tools.ts';

interface ManagedParts {
  settings: Settings;
  connectors: Connectors;
  codes: PairingCodes;
  devices: Devices;
  notifications: Notifications;
  approvals: Approvals;
  lease: Lease;
  audit: Database;
  stateFolder: string;
  pipeline(): Pipeline;
  running: Running | undefined;
}

/** What only the owner does. Every way in that is the owner's shares these. */
export function manageTools(parts: ManagedParts): Tool[] {
  return [
    ...gatewayTools(parts),
    ...accessTools(parts),
    ...approvalTools(parts.approvals),
    ...notificationTools(parts.notifications),
    ...deviceTools(parts),
    ...auditTools(parts),
    replayTool(parts),
    ...settingsTools(parts.settings),
  ];
}
