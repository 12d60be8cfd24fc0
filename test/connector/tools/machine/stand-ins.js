// Programs and system folders that cannot be real here, and the tools on top of them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toReply } from '../../../../connector/calls/reply.ts';
import { Programs } from '../../../../connector/system/programs.ts';
import { Machine } from '../../../../connector/tools/machine/machine.ts';
import { machineTools } from '../../../../connector/tools/machine/tools.ts';
import { Homeport } from '../../../support/homeport.js';

/** A program that records its arguments and then runs `body`, a function of them that gives its output. */
export function fake(pc, name, body, data) {
  pc.program(
    name,
    `#!${process.execPath}
const args = process.argv.slice(2);
require('fs').appendFileSync(__filename + '.calls', JSON.stringify(args) + '\\n');
process.stdout.write((${body})(args, ${JSON.stringify(data)}) ?? '');`,
  );
}

/** A program that always prints the same. */
export const prints = (pc, name, text) => pc.program(name, `#!/bin/sh\n/bin/cat <<'END'\n${text}\nEND\n`);
export const fails = (pc, name, text) => pc.program(name, `#!/bin/sh\necho '${text}' >&2\nexit 1\n`);
export const hangs = (pc, name) => pc.program(name, '#!/bin/sh\nexec /bin/sleep 60\n');

export const callsTo = (pc, name) =>
  readFileSync(join(pc.bin, `${name}.calls`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** The tools on the platform that `makePlatform` builds, with only fake programs on the PATH. */
export function pcWith(makePlatform) {
  const pc = new Homeport();
  const programs = new Programs({ PATH: pc.bin });
  const machine = new Machine(programs, makePlatform(programs, pc.home));
  // The real CPU is as busy as the other tests make it.
  machine.cpu = async () => ({ busyPercent: pc.cpuPercent ?? 12, cores: 8, ms: 300 });
  const tools = machineTools({ machine, settings: { current: { name: 'studio' } } });
  async function text(name, args = {}) {
    const call = tools.find((tool) => tool.name === name).bind(args);
    const result = await call.run({ programs, signal: new AbortController().signal });
    return steady(toReply(result, { maxBytes: 24_000 }).text);
  }
  return Object.assign(pc, { machine, text });
}

/** Without the figures that differ from run to run. */
const steady = (text) =>
  text
    .replace(/(over (?:the last )?)\d+\.\d s/g, '$1N s')
    .replace(/, load [\d. ]+/, '')
    .replace(/Uptime: .*/, 'Uptime: N')
    .replace(/Started [^,]+ ago/, 'Started N ago');
