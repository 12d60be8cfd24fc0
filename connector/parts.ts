import { EventEmitter } from 'node:events';
import { Ledger } from '../audit/ledger.ts';
import type { Database } from '../audit/schema.ts';
import { Tally } from '../audit/tally.ts';
import { PathGuard } from '../policy/path-guard.ts';
import { Pipeline, type PipelineParts } from './calls/pipeline.ts';
import { ConsoleAddress } from './console/address.ts';
import { Lease } from './helper/lease.ts';
import { Approvals } from './owner/approvals.ts';
import { Changes } from './owner/changes.ts';
import { Notifications } from './owner/notifications.ts';
import { Presence } from './owner/presence.ts';
import { Courier } from './owner/push/courier.ts';
import { Connectors } from './state/connectors.ts';
import { openAudit, openState } from './state/database.ts';
import { Devices } from './state/devices.ts';
import { Facts } from './state/facts.ts';
import { openLog } from './state/log.ts';
import { PairingCodes } from './state/pairing-codes.ts';
import { Settings } from './state/settings.ts';
import { SignInFailures } from './state/sign-in-failures.ts';
import type { Account } from './state/state-folder.ts';
import { Programs } from './system/programs.ts';
import { Liveness } from './tools/agents/liveness/liveness.ts';
import { agentsSection } from './tools/agents/reading/digest-section.ts';
import { readingTools } from './tools/agents/reading/tools.ts';
import { Sessions } from './tools/agents/sessions.ts';
import { localAgentTools, type AgentLink } from './tools/agents/local/tools.ts';
import { buildTalking, type Talking } from './tools/agents/talking/talking.ts';
import { sessionEnvironment } from './tools/apps/linux/session.ts';
import { appTools } from './tools/apps/tools.ts';
import { safeCommandTool } from './tools/commands/safe/tool.ts';
import { controlTools } from './tools/commands/tools.ts';
import { History } from './tools/dashboard/history.ts';
import { dashboardTools } from './tools/dashboard/tools.ts';
import { desktopTools } from './tools/desktop/tools.ts';
import { alarmsSection, approvalsSection, pcSection } from './tools/digest/sections.ts';
import { digestTool } from './tools/digest/tools.ts';
import { diagnoseLog } from './tools/files/diagnosis/tool.ts';
import { fileTools } from './tools/files/tools.ts';
import { gitTools } from './tools/git/tools.ts';
import { LiveView } from './tools/live/live-view.ts';
import { VideoSocket } from './tools/live/socket.ts';
import { liveTools } from './tools/live/tools.ts';
import { Machine } from './tools/machine/machine.ts';
import { machineTools } from './tools/machine/tools.ts';
import type { Running } from './tools/manage/gateway-tools.ts';
import { notifyUserTool } from './tools/manage/notification-tools.ts';
import { manageTools } from './tools/manage/tools.ts';
import { trainingTools } from './tools/training/tools.ts';
import { buildWatching, type Watching } from './tools/watches/watching.ts';
import { consoleTools } from './tunnel/console-tools.ts';
import { Probe } from './tunnel/probe.ts';
import { tunnelTools } from './tunnel/tools.ts';
import { Tunnel } from './tunnel/tunnel.ts';

export interface Parts extends PipelineParts {
  state: Database;
  facts: Facts;
  codes: PairingCodes;
  notifications: Notifications;
  changes: Changes;
  devices: Devices;
  courier: Courier;
  consoleAddress: ConsoleAddress;
  signInFailures: SignInFailures;
  sessions: Sessions;
  liveness: Liveness;
  agentLink: AgentLink;
  talking: Talking;
  tunnel: Tunnel;
  probe: Probe;
  videoSocket: VideoSocket;
  watching: Watching;
  pipeline: Pipeline;
  close(): void;
}

/**
 * Builds every part but the listeners, so that the command line can also run the owner's tools
 * while no gateway is running. The caller must hold the state folder's lock.
 */
export function buildParts(account: Account, running?: Running): Parts {
  const settings = new Settings(account.stateFolder);
  const state = openState(account.stateFolder);
  const audit = openAudit(account.stateFolder);
  const ledger = new Ledger(audit);
  const facts = new Facts(state);
  const codes = new PairingCodes(state);
  const devices = new Devices(state, codes);
  const notifications = new Notifications(state, { devices, settings });
  const parts = {
    settings,
    state,
    facts,
    ledger,
    tally: new Tally(ledger),
    log: openLog(account.stateFolder),
    connectors: new Connectors(state, facts),
    codes,
    devices,
    notifications,
    changes: new Changes(),
    consoleAddress: new ConsoleAddress(facts),
    approvals: new Approvals(settings, notifications),
    agentLink: new EventEmitter<{ changed: [] }>(),
    signInFailures: new SignInFailures(facts),
    guard: new PathGuard({ ...account, folders: () => settings.current.folders }),
    programs: new Programs(account.env),
  };
  const machine = new Machine(parts.programs);
  const history = new History(machine, parts.programs);
  const publishing = { tunnel: new Tunnel(parts, running), probe: new Probe(parts.connectors) };
  const safeShell = safeCommandTool(machine);
  const lease = new Lease({
    ...parts,
    session: (signal) => sessionEnvironment(account, parts.programs, signal),
  });
  const presence = new Presence({ settings, lease });
  const sessions = new Sessions(account, parts);
  const liveness = new Liveness(
    account,
    async (id) => (await sessions.tryFind(id, parts.guard))?.turn.state === 'running',
  );
  parts.changes.whileWatched(() => liveness.follow(() => parts.changes.note('sessions')));
  const live = new LiveView({ ...parts, running });
  const videoSocket = new VideoSocket({ live, tally: parts.tally });
  const watching = buildWatching({
    ...parts,
    machine,
    sessions,
    liveness,
    stateFolder: account.stateFolder,
    gatewayRuns: running !== undefined,
    pipeline: () => pipeline,
  });
  const sections = [
    approvalsSection(parts.approvals),
    alarmsSection(parts),
    pcSection(machine),
    watching.section,
    agentsSection({ sessions, liveness }),
  ];
  const talking = buildTalking({ ...parts, account, sessions, liveness });
  // The order here is the order of tools/list.
  const tools = [
    ...machineTools({ machine, settings }),
    ...fileTools,
    diagnoseLog,
    ...gitTools,
    ...trainingTools,
    digestTool({ ...parts, lease, pipeline: () => pipeline }, sections),
    ...dashboardTools({ history, settings }),
    ...appTools(account, machine),
    safeShell.tool,
    notifyUserTool(notifications),
    ...watching.tools,
    ...readingTools({ ...account, sessions, liveness }),
    ...talking.tools,
    ...controlTools(account, machine),
    ...desktopTools({ lease, presence, live, gatewayRuns: running !== undefined }),
    ...liveTools({ live, lease, facts }),
    ...manageTools({
      ...parts,
      lease,
      audit,
      running,
      stateFolder: account.stateFolder,
      pipeline: () => pipeline,
    }),
    ...localAgentTools({
      ...parts,
      presence,
      allTools: () => pipeline.tools,
      listed: async (own) => own.map((await import('./mcp/tool-list.ts')).described),
    }),
    ...tunnelTools({ ...parts, ...publishing }),
    ...consoleTools({ ...parts, ...publishing }),
  ];
  const pipeline: Pipeline = new Pipeline({ ...parts, lease }, tools);
  return {
    ...parts,
    ...publishing,
    lease,
    courier: new Courier({ ...parts, presence }),
    sessions,
    liveness,
    videoSocket,
    watching,
    talking,
    pipeline,
    close() {
      watching.close();
      history.close();
      liveness.close();
      sessions.close();
      safeShell.close();
      void videoSocket.close();
      parts.connectors.close();
      devices.close();
      settings.close();
      ledger.flush();
      audit.close();
      state.close();
    },
  };
}
