// No test sees the real home folder, the real Tailscale or the variables of whoever runs it.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { afterAll } from 'vitest';
import { stopAll } from './homeport.js';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'hp-')));
for (const name of Object.keys(process.env)) {
  if (!/^(PATH|SystemRoot|VITEST.*|HOMEPORT_TEST_.*)$/i.test(name)) delete process.env[name];
}
Object.assign(process.env, { HOME: scratch, USERPROFILE: scratch, TMPDIR: scratch, TEMP: scratch });
const noTailscale = fileURLToPath(new URL('tailnet/out-of-reach', import.meta.url));
const noAgents = fileURLToPath(new URL('agents/out-of-reach', import.meta.url));
process.env.PATH = [noTailscale, noAgents, process.env.PATH].join(delimiter);
fc.configureGlobal({ seed: 20_270_102, numRuns: 300 });

afterAll(async () => {
  await stopAll();
  rmSync(scratch, { recursive: true, force: true });
});
