// A gateway cut off from the rest of the machine: a scratch home, a cleared environment, and user, network and
// PID namespaces of its own. Only the scratch folder can be written, and the real home is out of sight.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { BIN, Homeport, until } from '../homeport.js';
import { debianProgram } from '../system-programs.js';
import { relay } from './relay.js';

const GATEWAY = { host: '127.0.0.1', port: 7777 };
const CONSOLE = { ...GATEWAY, port: GATEWAY.port + 1 };
const here = (name) => fileURLToPath(new URL(name, import.meta.url));

export class SealedPc extends Homeport {
  /** A command that the gateway is started through. */
  launcher = [];
  #holder;
  #enter;
  #front;
  #consoleFront;

  /** Each of `relays` is an address inside, and the socket that it leads to. */
  async seal(relays = []) {
    const folder = (name) => {
      mkdirSync(join(this.root, name), { mode: 0o700 });
      return join(this.root, name);
    };
    const outOfReach = ['tailnet', 'agents'].map((subject) => here(`../${subject}/out-of-reach`));
    Object.assign(this.env, {
      PATH: [this.bin, ...outOfReach, '/usr/bin', '/bin'].join(':'),
      LANG: 'C.UTF-8',
      TMPDIR: folder('tmp'),
      XDG_RUNTIME_DIR: folder('run'),
    });
    const [gateway, owner] = ['gateway', 'console'].map((name) => ({
      path: join(this.root, `${name}.sock`),
    }));
    this.#front = await relay({ ...GATEWAY, port: 0 }, gateway);
    this.origin = `http://127.0.0.1:${this.#front.address().port}`;
    this.url = `${this.origin}/mcp`;
    this.#consoleFront = await relay({ ...CONSOLE, port: 0 }, owner);
    this.consoleUrl = `http://localhost:${this.#consoleFront.address().port}`;
    await this.#isolate([...relays, [gateway, GATEWAY], [owner, CONSOLE]]);
    return this;
  }

  async #isolate(relays) {
    const needed = [here('../../..'), process.execPath, process.env.HOMEPORT_TEST_CACHE];
    // Codex puts a socket in /tmp whatever TMPDIR says. Claude Code has no bypass mode for root.
    const args = [
      ...'--unshare-user --uid 1000 --gid 1000 --unshare-net --unshare-pid --die-with-parent'.split(' '),
      ...'--ro-bind / / --dev-bind /dev /dev --proc /proc --info-fd 3'.split(' '),
      ...['/tmp', '/run', userInfo().homedir].flatMap((hidden) => ['--tmpfs', hidden]),
      ...needed.flatMap((path) => ['--ro-bind-try', path, path]),
    ];
    args.push('--bind', this.root, this.root, process.execPath, here('inside.js'), JSON.stringify(relays));
    const stdio = ['pipe', 'pipe', 'pipe', 'pipe'];
    this.#holder = spawn(debianProgram(['bwrap'], ['bubblewrap']), args, { env: this.env, stdio });
    const info = text(this.#holder.stdio[3]);
    const failed = text(this.#holder.stderr).then((why) => `These tests need user namespaces: ${why}`);
    const outcome = await Promise.race([once(this.#holder.stdout, 'data'), failed]);
    if (typeof outcome === 'string') throw new Error(outcome);
    this.#enter = [
      debianProgram(['nsenter'], ['util-linux']),
      `--target=${JSON.parse(await info)['child-pid']}`,
      ...'--user --net --mount --pid --preserve-credentials'.split(' '),
    ];
  }

  /** Starts any program inside. */
  spawn(program, args = [], { cwd = this.home, env } = {}) {
    const [nsenter, ...flags] = this.#enter;
    return spawn(nsenter, [...flags, 'env', '-C', cwd, program, ...args], { env: { ...this.env, ...env } });
  }

  async run(program, args, options = {}) {
    const child = this.spawn(program, args, options);
    child.stdin.on('error', () => undefined).end(options.input);
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'exit'),
    ]);
    return { code, stdout, stderr };
  }

  cli(...args) {
    return this.run(process.execPath, [BIN, ...args]);
  }

  async start() {
    const command = [...this.launcher, process.execPath, BIN, 'start', '--port', String(GATEWAY.port)];
    this.child = this.spawn('sh', ['-c', 'echo $$; exec "$@"', 'sh', ...command]);
    this.output = '';
    for (const stream of [this.child.stdout, this.child.stderr])
      stream.on('data', (chunk) => (this.output += chunk));
    await until(() => {
      if (this.child.exitCode !== null) throw new Error(`The gateway did not start: ${this.output}`);
      return this.output.includes('/mcp');
    }, 60_000);
    return this;
  }

  async stop(signal = 'SIGTERM') {
    const kill = `kill -s ${signal.slice(3)} ${Number.parseInt(this.output)}`;
    await Promise.all([once(this.child, 'exit'), this.run('sh', ['-c', kill])]);
  }

  /** The command line of every process inside. */
  async processes() {
    const list = 'for p in /proc/[0-9]*; do tr "\\0\\n" "  " < $p/cmdline; echo; done';
    return (await this.run('sh', ['-c', list])).stdout.split('\n').filter(Boolean);
  }

  async close() {
    this.#holder.stdin.end();
    await once(this.#holder, 'exit');
    this.#front.close();
    this.#consoleFront.close();
  }
}
