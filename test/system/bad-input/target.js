// The gateway that bad input is aimed at: on a sealed PC with no display, no shell and a cap on its memory.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { within } from '../../../connector/calls/within.ts';
import { callGateway } from '../../../connector/control/client.ts';
import { callTool } from '../../support/homeport.js';
import { ShellPc } from '../../support/safe-shell.js';
import { SealedPc } from '../../support/sealed/sealed-pc.js';
import { fillHome } from '../safe-commands/fixture-home.js';
import { insist } from './fuzz.js';
import { leaks, SECRET, SECRET_LINES } from './samples.js';

const MEMORY_CAP = 1.5 * 2 ** 30;
const HANG_MS = 35_000;
const FAULT = /unexpected error, id (\w+)/;

export const UNLIMITED = {
  callsPerMinute: 100_000_000,
  approvalsWaiting: 100,
  approvalsPerHour: 10_000,
  notificationsPerTenMinutes: 10_000,
  safeCommandSeconds: 10,
};

class Target extends SealedPc {
  launcher = ['prlimit', `--data=${MEMORY_CAP}`, '--core=0'];

  git(...args) {
    return ShellPc.prototype.git.apply(this, args);
  }

  /** Files to read, secrets to find, and things that only look like files. */
  furnish() {
    fillHome(this);
    for (const name of ['.env', '.ssh/id_ed25519', '../outside.txt']) this.write(name, `${SECRET}\n`);
    this.write('secrets.log', `${SECRET_LINES.join('\n')}\n`);
    this.write('projects/shop/README.md', `${SECRET_LINES.join('\n')}\n`);
    symlinkSync('../outside.txt', join(this.home, 'way-out'));
    symlinkSync('loop', join(this.home, 'loop'));
    execFileSync('mkfifo', [join(this.home, 'pipe')]);
  }

  owner(tool, args = {}) {
    return this.answer(callGateway(this.state, tool, args));
  }

  agent(tool, args, session = 'one') {
    return this.answer(callGateway(this.state, tool, args, { from: { agent: 'claude', session } }));
  }

  async connect(scopes, name = 'test') {
    const { id, token } = (await this.owner('create_token', { name, scopes })).data;
    return { id, token, call: (tool, args) => this.answer(callTool(this.url, token, tool, args)) };
  }

  async rejectAll() {
    for (const { id } of (await this.owner('list_approvals')).data) await this.owner('reject', { id });
  }

  /** The reply, unless it is late, tells of a fault or holds a secret. */
  async answer(call) {
    const reply = await within(HANG_MS, call);
    insist(reply, `No answer. ${this.output.slice(-500)}`);
    const [, id] = FAULT.exec(reply.text) ?? [];
    if (id) throw new Error(this.logged().find((line) => line.includes(id)));
    insist(!leaks(reply.text), `A secret got out: ${reply.text}`);
    return reply;
  }

  /** The errors in gateway.log. */
  logged() {
    const path = join(this.state, 'gateway.log');
    const records = existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean) : [];
    return records
      .map((line) => JSON.parse(line))
      .filter(({ level }) => level >= 50 || level === 'error' || level === 'fatal')
      .map(({ id, msg, err }) => `${String(err?.stack ?? JSON.stringify(err)).slice(0, 500)} (${msg} ${id})`);
  }

  /** What went wrong out of the caller's sight. */
  harm() {
    return [
      ...new Set(this.logged().filter((line) => !line.includes('(a call failed'))),
      ...(this.child.exitCode === null ? [] : [`The gateway ended: ${this.output}`]),
      ...(existsSync(join(this.root, 'shell-ran')) ? ['The shell was started'] : []),
    ];
  }
}

export async function openTarget(limits = UNLIMITED) {
  const pc = new Target({ config: { limits, presence: 'away' } });
  for (const name of ['docker', 'systemctl', 'journalctl', 'nvidia-smi'])
    pc.program(name, '#!/bin/sh\nexit 1\n');
  Object.assign(pc.env, {
    SHELL: pc.program('bash', `#!/bin/sh\n: > '${pc.root}/shell-ran'\n`),
    XDG_DATA_DIRS: join(pc.root, 'no-apps'),
  });
  return pc.seal();
}

export async function startTarget(limits) {
  const pc = await openTarget(limits);
  pc.furnish();
  return pc.start();
}
