// The real Claude Code and Codex, a mock model and the gateway, on a sealed PC.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../homeport.js';
import { SealedPc } from '../sealed/sealed-pc.js';
import { cachedPackages, debianProgram } from '../system-programs.js';
import { startModel } from './model.js';

const VERSIONS = { claude: '2.1.358', codex: '0.177.4' };
const KEY = ['sk', 'ant', 'not-a-real-key-for-the-mock-model'].join('-');
const MODEL = { host: '127.0.0.1', port: 8787 };
const PROMPTS = { claude: /❯/, codex: /›[^]*mock-model/ };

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

class Rig extends SealedPc {
  #terminals = 0;

  async open() {
    for (const [name, path] of Object.entries(installRig())) symlinkSync(path, join(this.bin, name));
    const folder = (path) => (mkdirSync(path, { recursive: true, mode: 0o700 }), path);
    Object.assign(this.env, {
      SHELL: '/bin/bash',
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

    const model = { path: join(this.root, 'model.sock') };
    this.model = await startModel(model.path);
    return this.seal([[MODEL, model]]);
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

  async close() {
    await super.close();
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
