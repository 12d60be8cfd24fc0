// WebRTC opens ports on every interface, so these tests run where loopback is the only one.
// Usage: npm run test:live [-- VITEST ARGUMENTS]
import { fileURLToPath } from 'node:url';
import { installDesktopPrograms } from '../../support/desktop/xvfb.js';
import { runOnLoopbackOnly } from '../../support/loopback-only.js';
import {
  chromiumPath,
  ffmpegPath,
  noteInstallSettings,
  turnServerPath,
} from '../../support/system-programs.js';

noteInstallSettings();
for (const install of [installDesktopPrograms, chromiumPath, ffmpegPath, turnServerPath]) install();
const vitest = fileURLToPath(new URL('../../../node_modules/vitest/vitest.mjs', import.meta.url));
const command = [process.execPath, vitest, 'run', '--project', 'live', '--no-file-parallelism'];
process.exitCode = runOnLoopbackOnly([...command, ...process.argv.slice(2)], process.env);
