// The real Claude Code and Codex, a mock model and the gateway, cut off from the rest of the machine:
// a scratch home, a cleared environment, and user, network and PID namespaces of their own.
// Only the scratch folder can be written, and the real home is out of sight.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { BIN, Homeport, until } from '../homeport.js';
import { cachedPackages, debianProgram } from '../system-programs.js';
import { startModel } from './model.js';
import { relay } from './relay.js';

const VERSIONS = { claude: '2.1.358', codex: '0.177.4' };
const KEY = ['sk', 'ant', 'not-a-real-key-for-the-mock-model'].join('-');
const MODEL = { host: '127.0.0.1', port: 8787 };
const GATEWAY = { host: '127.0.0.1', port: 7777 };
const CONSOLE = { ...GATEWAY, port: GATEWAY.port + 1 };
const PROMPTS = { claude: /❯/, codex: /›[^]*mock-model/ };
const here = (name) => fileURLToPath(new URL(name, import.meta.url));

const CODEX_CONFIG = `model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.mock]
name = "mock"
base_url = "http://${MODEL.host}:${MODEL.port}/v1"
wire_api = "responses"
env_key = "MOCK_API_KEY"
request_max_retries = 0
stream_max_retries = 0
`;

/** The programs that the rig puts on its PATH. */
export function installRig() {
  debianProgram(['bwrap'], ['bubblewrap']);
  const install = (name, version) =>
    join(cachedPackages(`${name.split('/')[1]}-${version}`, [`${name}@${version}`]), name);
  const claude = install('@anthropic-ai/claude-code', VERSIONS.claude);
  return {
    claude: join(`${claude}-linux-${process.arch}`, 'claude'),
    codex: join(install('@openai/codex', VERSIONS.codex), 'bin', 'codex.js'),
    node: process.execPath,
    tmux: debianProgram(['tmux'], ['tmux']),
  };
}

class Rig extends Homeport {
  #holder;
  #enter;
  #front;
  #consoleFront;
  #terminals = 0;

  async open() {
    for (const [name, path] of Object.entries(installRig())) symlinkSync(path, join(this.bin, name));
    const folder = (path) => (mkdirSync(path, { recursive: true, mode: 0o700 }), path);
    Object.assign(this.env, {
      PATH: [this.bin, here('../tailnet/out-of-reach'), '/usr/bin', '/bin'].join(':'),
      SHELL: '/bin/bash',
      LANG: 'C.UTF-8',
      TMPDIR: folder(join(this.root, 'tmp')),
      XDG_RUNTIME_DIR: folder(join(this.root, 'run')),
      CLAUDE_CONFIG_DIR: folder(join(this.home, '.claude')),
      CODEX_HOME: folder(join(this.home, '.codex')),
      ANTHROPIC_BASE_URL: `http://${MODEL.host}:${MODEL.port}`,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      MOCK_API_KEY: KEY,
    });
    const onboarded = { hasCompletedOnboarding: true, customApiKeyResponses: { approved: [KEY.slice(-20)] } };
    this.write('.claude/.claude.json', JSON.stringify(onboarded));
    this.write('.claude/settings.json', JSON.stringify({ skipDangerousModePermissionPrompt: true }));
    this.write('.codex/config.toml', CODEX_CONFIG);

    const [model, gateway, owner] = ['model', 'gateway', 'console'].map((name) => ({
      path: join(this.root, `${name}.sock`),
    }));
    this.model = await startModel(model.path);
    this.#front = await relay({ ...GATEWAY, port: 0 }, gateway);
    this.origin = `http://127.0.0.1:${this.#front.address().port}`;
    this.url = `${this.origin}/mcp`;
    this.#consoleFront = await relay({ ...CONSOLE, port: 0 }, owner);
    this.consoleUrl = `http://localhost:${this.#consoleFront.address().port}`;
    await this.#isolate([
      [MODEL, model],
      [gateway, GATEWAY],
      [owner, CONSOLE],
    ]);
    return this;
  }

  async #isolate(relays) {
    const needed = [here('../../..'), process.execPath, process.env.HOMEPORT_TEST_CACHE];
    // Codex puts a socket in /tmp whatever TMPDIR says. Claude Code has no bypass mode for root.
    const args = [
      ...'--unshare-user --uid 1000 --gid 1000 --unshare-net --unshare-pid --die-with-parent'.split(' '),
      ...'--ro-bind / / --dev-bind /dev /dev --proc /proc --info-fd 3'.split(' '),
      ...['/tmp', '/run', userInfo().homedir].flatMap((hidden) => ['--tmpfs', hidden]),
      ...needed.flatMap((path) => ['--ro-bind', path, path]),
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
    const command = [process.execPath, BIN, 'start', '--port', String(GATEWAY.port)];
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

  /** A new folder in the home, which both agents trust. */
  project(name) {
    const path = dirname(this.write(`${name}/README.md`, `# ${name}\n`));
    const read = (file) => readFileSync(join(this.home, file), 'utf8');
    const claude = JSON.parse(read('.claude/.claude.json'));
    claude.projects = { ...claude.projects, [path]: { hasTrustDialogAccepted: true } };
    this.write('.claude/.claude.json', JSON.stringify(claude));
    const trusted = `\n[projects.${JSON.stringify(path)}]\ntrust_level = "trusted"\n`;
    this.write('.codex/config.toml', read('.codex/config.toml') + trusted);
    return path;
  }

  /** An agent's own interface in tmux, ready for a prompt. */
  async terminal(agent, args = [], { cwd = this.home, ready = PROMPTS[agent] } = {}) {
    const name = `terminal${++this.#terminals}`;
    const tmux = (...words) => this.run('tmux', ['-u', '-S', join(this.root, 'tmux.sock'), ...words]);
    const terminal = {
      screen: async () => (await tmux('capture-pane', '-p', '-J', '-t', name)).stdout,
      press: (...keys) => tmux('send-keys', '-t', name, ...keys),
      async type(line) {
        await terminal.press('-l', line);
        await until(async () => (await terminal.screen()).includes(line.slice(-12)), 10_000).catch(
          () => false,
        );
        // An Enter that comes at once counts as part of a paste.
        await sleep(600);
        await terminal.press('Enter');
      },
      shows: (pattern) =>
        until(() => sleep(150).then(async () => pattern.test(await terminal.screen())), 60_000).catch(
          async () => Promise.reject(new Error(`No ${pattern} on:\n${await terminal.screen()}`)),
        ),
      close: () => tmux('kill-session', '-t', name),
    };
    await tmux('new-session', '-d', '-s', name, '-x', '160', '-y', '50', '-c', cwd, 'env', agent, ...args);
    await terminal.shows(ready);
    return terminal;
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
    this.model.close();
  }
}

/** The rig with no gateway yet. */
export const openRig = (options) => new Rig(options).open();

/** The rig with a running gateway and one connector, whose calls `call` makes. */
export async function startRig({ scopes = ['pc.observe', 'pc.agents'], ...options } = {}) {
  const pc = await (await openRig(options)).start();
  return Object.assign(pc, await pc.connect(scopes));
}
