// Installs the peers outside the checkout, then measures in namespaces that hold only loopback.
// Usage: npm run bench [-- WORD...], where each word picks the groups whose name holds it.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installRig } from '../support/agents/rig.js';
import { installDesktopPrograms } from '../support/desktop/xvfb.js';
import { runOnLoopbackOnly } from '../support/loopback-only.js';
import {
  cachedPackages,
  chromiumPath,
  debianProgram,
  ffmpegPath,
  node24Path,
  noteInstallSettings,
} from '../support/system-programs.js';

const PEERS = [
  '@wonderwhy-er/desktop-commander@0.3.5',
  '@modelcontextprotocol/server-filesystem@2026.8.31',
  'mcp-proxy@6.11.8',
];

noteInstallSettings();
const node = node24Path();
const scratch = mkdtempSync(join(tmpdir(), 'hp-bench-'));
const env = {
  PATH: `${dirname(node)}:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin`,
  HOME: scratch,
  TMPDIR: scratch,
  PEERS: cachedPackages('peers', PEERS),
  DESKTOP_PEER: cachedPackages('desktop-peer', ['computer-use-mcp@1.8.0']),
  USAGE_PEER: cachedPackages('usage-peer', ['ccusage@20.0.24']),
  HOMEPORT_TEST_CHROMIUM: chromiumPath(),
  HOMEPORT_TEST_CACHE: process.env.HOMEPORT_TEST_CACHE,
};
installDesktopPrograms();
installRig();
debianProgram(['scrot'], ['scrot']);
ffmpegPath();
const measure = fileURLToPath(new URL('measure.js', import.meta.url));
try {
  process.exitCode = runOnLoopbackOnly([node, measure, ...process.argv.slice(2)], env);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
