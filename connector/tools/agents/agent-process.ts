import { join } from 'node:path';
import { clip } from '../../../policy/redaction.ts';
import { errorCode, Refusal } from '../../../policy/refusal.ts';
import { within } from '../../calls/within.ts';
import type { Account } from '../../state/state-folder.ts';
import { cutTie, spawnTied } from '../../system/orphans.ts';
import type { Programs } from '../../system/programs.ts';
import { plainText } from '../../system/terminal-text.ts';
import { AGENT_NAMES, type Agent } from './session.ts';
import { parseFields, type Fields } from './transcripts/fields.ts';

export interface Host {
  account: Account;
  programs: Programs;
}

/** An agent's command, spoken to in lines of JSON. */
export interface AgentProcess {
  send(message: object): void;
  /** Says how it ended, for when that was unexpected. */
  ended: Promise<Refusal>;
  /** Closes its input, and kills it if it stays. */
  close(): Promise<void>;
  /** Ends it with everything that it started. */
  kill(): void;
}

const PACKAGES = { claude: '@anthropic-ai/claude-code', codex: '@openai/codex' };
const CLOSE_MS = 5000;
const ERROR_CHARACTERS = 16_000;
// A gateway that was started from inside an agent must not pass that session off as this one.
const OF_A_SESSION =
  /^(?:PATH|TMUX.*|CLAUDECODE|CLAUDE_CODE_(?:ENTRYPOINT|MESSAGING_.*|.*SESSION.*|SSE_PORT)|CODEX_(?:THREAD_ID|SANDBOX.*))$/i;

/** Where the installers put it, which a service's PATH may lack. npm's Windows wrappers need a shell. */
function usualPlaces(agent: Agent, { home, env }: Account): string[] {
  if (process.platform !== 'win32')
    return [join(home, '.local/bin', agent), join(home, `.${agent}/local`, agent)];
  const npm = join(env.APPDATA ?? home, 'npm/node_modules', PACKAGES[agent]);
  const vendor = `node_modules/@openai/codex-win32-${process.arch}/vendor`;
  const target = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-pc-windows-msvc`;
  const folders = [join(home, '.local/bin'), join(npm, 'bin'), join(npm, vendor, target, 'bin')];
  return folders.map((folder) => join(folder, `${agent}.exe`));
}

export function agentProgram(agent: Agent, { account, programs }: Host): string {
  const path = programs.find(agent, usualPlaces(agent, account));
  if (path) return path;
  throw new Refusal(
    `${AGENT_NAMES[agent]} is not installed, or "${agent}" is not on the gateway's PATH. The owner can install it (npm install --global ${PACKAGES[agent]}) and restart Homeport.`,
  );
}

/** It gets the owner's environment, since that may hold its provider's settings. */
export function startAgent(
  { agent, args, cwd }: { agent: Agent; args: readonly string[]; cwd: string },
  host: Host,
  onMessage: (message: Fields) => void,
): AgentProcess {
  const inherited = Object.entries(host.account.env).filter(([name]) => !OF_A_SESSION.test(name));
  const env = { ...Object.fromEntries(inherited), PATH: host.programs.env.PATH, HOMEPORT_TURN: '1' };
  const child = spawnTied(agentProgram(agent, host), args, { cwd, env, scatters: true });
  let errors = '';
  child.stdin.on('error', () => undefined);
  child.stderr
    .setEncoding('utf8')
    .on('data', (text: string) => (errors = (errors + text).slice(-ERROR_CHARACTERS)));
  // Node 24's readline also splits at U+2028, which the agents write raw.
  let partial = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    const [first = '', ...rest] = text.split('\n');
    const lines = [partial + first, ...rest];
    partial = lines.pop() ?? '';
    for (const line of lines) onMessage(parseFields(line) ?? {});
  });
  const closed = new Promise((resolve) => child.once('close', resolve));
  const ended = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(`could not be started (${errorCode(error)})`));
    // What it left in the background may hold the pipes open.
    child.once(
      'exit',
      (code, signal) =>
        void within(200, closed).then(() => resolve(`ended (${signal ?? `exit code ${code}`})`)),
    );
  }).then((how) => {
    for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
    const lastWords = clip(plainText(errors).trim().split('\n').slice(-3).join(' '), 300);
    return new Refusal(`${AGENT_NAMES[agent]} ${how}${lastWords ? `: ${lastWords}` : '.'}`);
  });
  return {
    ended,
    send: (message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
    kill: () => cutTie(child),
    async close() {
      child.stdin.end();
      if (!(await within(CLOSE_MS, ended))) cutTie(child);
      await ended;
    },
  };
}
