#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { errorCode, errorMessage } from '../policy/refusal.ts';
import { addAgents } from './cli/agents/command.ts';
import { addApprovals } from './cli/approvals.ts';
import { addAudit } from './cli/audit.ts';
import { addCall } from './cli/call.ts';
import { addConfig } from './cli/config.ts';
import { addConnectors } from './cli/connectors.ts';
import { addConsole } from './cli/console.ts';
import { addDevices } from './cli/devices.ts';
import { addDoctor } from './cli/doctor/command.ts';
import { addFolders } from './cli/folders.ts';
import { addNotifications } from './cli/notifications.ts';
import { forTerminal } from './cli/output.ts';
import { addPair } from './cli/pair.ts';
import { addPause } from './cli/pause.ts';
import { addPresence } from './cli/presence.ts';
import { addPublish } from './cli/publish.ts';
import { addService } from './cli/service.ts';
import { addSessions } from './cli/sessions.ts';
import { addSetup } from './cli/setup/command.ts';
import { addStart } from './cli/start.ts';
import { addStatus } from './cli/status.ts';
import { addStop } from './cli/stop.ts';
import { addToken } from './cli/token.ts';
import { addWatches } from './cli/watches.ts';

const program = new Command('homeport')
  .description('Ask ChatGPT or claude.ai how this PC is doing.')
  .version(manifest.version)
  .addHelpText('after', '\nExample:\n  homeport setup');

const commands = [
  addSetup,
  addStart,
  addStatus,
  addStop,
  addPublish,
  addService,
  addDoctor,
  addPair,
  addToken,
  addConnectors,
  addConsole,
  addDevices,
  addApprovals,
  addAgents,
  addPause,
  addPresence,
  addFolders,
  addSessions,
  addConfig,
  addCall,
  addAudit,
  addNotifications,
  addWatches,
];
for (const add of commands) add(program);

// A reader such as `head` may leave early, which is not a failure.
process.stdout.on('error', (error) => {
  if (program.args[0] !== 'start') process.exit(errorCode(error) === 'EPIPE' ? 0 : 1);
});

try {
  await program.parseAsync();
} catch (error) {
  console.error(forTerminal(errorMessage(error).replace(/\s*\n\s*/g, ' ')));
  process.exitCode = 1;
}
