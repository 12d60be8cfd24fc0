import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { CREDENTIAL_VARIABLES } from '../../../policy/credentials.ts';
import { Refusal } from '../../../policy/refusal.ts';
import { currentAccount, type Account } from '../../state/state-folder.ts';
import type { Programs } from '../../system/programs.ts';
import { field } from '../output.ts';

/** What the system starts at login. A copy is kept in the state folder. */
export interface Launch {
  node: string;
  bin: string;
  env: Record<string, string>;
}

export const RESTART_SECONDS = 5;
/** The gateway gives calls in flight 5 s, and then closes its databases. */
export const STOP_SECONDS = 20;

/** Where npx, pnpm dlx and bunx keep a package until they next tidy up. */
const RUNNER_CACHE = /[\\/](?:_npx|pnpm(?:-cache)?[\\/]dlx|bunx-[^\\/]+)[\\/]/;

export const launchFile = (stateFolder: string): string => join(stateFolder, 'service.json');
export const pidFile = (stateFolder: string): string => join(stateFolder, 'service.pid');
/** Standard error, where Node writes what the gateway's own log cannot catch. */
export const crashFile = (stateFolder: string): string => join(stateFolder, 'crash.log');

export function uniqueName(stateFolder: string): string {
  return `homeport-${createHash('sha256').update(stateFolder).digest('hex').slice(0, 8)}`;
}

/** Each state folder has a service of its own. */
export function serviceName({ home, stateFolder }: Account): string {
  return stateFolder === currentAccount({}, home).stateFolder ? 'homeport' : uniqueName(stateFolder);
}

/** A link such as Homebrew's outlives an upgrade of Node. Those of fnm last only as long as one shell. */
function lastingNode(programs: Programs): string {
  const link = programs.find('node');
  const lasts = link && !link.includes('fnm_multishells') && realpathSync(link) === process.execPath;
  return lasts ? link : process.execPath;
}

/** The guard must know where credentials were moved to. Only paths are kept, so no secret is written. */
function placeVariables(env: NodeJS.ProcessEnv): [string, string][] {
  return [...CREDENTIAL_VARIABLES, 'NODE_EXTRA_CA_CERTS'].flatMap((name) => {
    const places = env[name]?.split(delimiter).filter((place) => isAbsolute(place)) ?? [];
    return places.length > 0 && !env[name]?.startsWith('{') ? [[name, places.join(delimiter)]] : [];
  });
}

/** Paths that can be written into another program's settings. `command` is what the owner ran. */
export function lastingPaths(programs: Programs, program: string, command: string): Omit<Launch, 'env'> {
  const bin = realpathSync(program);
  if (RUNNER_CACHE.test(bin)) {
    throw new Refusal(
      `This copy of Homeport is in the cache of npx or a similar runner, which may be emptied at any time. Install it with npm install --global, then run: homeport ${command}`,
    );
  }
  return { node: lastingNode(programs), bin };
}

export function planLaunch(account: Account, programs: Programs, program: string): Launch {
  const env = {
    [process.platform === 'win32' ? 'USERPROFILE' : 'HOME']: account.home,
    HOMEPORT_HOME: account.stateFolder,
    PATH: programs.env.PATH ?? '',
    ...Object.fromEntries(placeVariables(account.env)),
  };
  return { ...lastingPaths(programs, program, 'service install'), env };
}

export function readLaunch(stateFolder: string): Launch | undefined {
  try {
    const saved: unknown = JSON.parse(readFileSync(launchFile(stateFolder), 'utf8'));
    const [node, bin, env] = ['node', 'bin', 'env'].map((name) => field(saved, name));
    if (typeof node !== 'string' || typeof bin !== 'string' || !env) return undefined;
    const values = Object.entries(env).map(([name, value]): [string, string] => [name, String(value)]);
    return { node, bin, env: Object.fromEntries(values) };
  } catch {
    return undefined;
  }
}

/** Why what was installed can no longer start, as after a change of Node version. */
export function launchProblem(stateFolder: string): string | undefined {
  const launch = readLaunch(stateFolder);
  const gone = launch ? [launch.node, launch.bin].find((path) => !existsSync(path)) : launchFile(stateFolder);
  return gone && `The service cannot start, because ${gone} is gone. Run: homeport service install`;
}

/** A running gateway loads its parts on first use, and an upgrade takes the old ones away. */
export function upgradeProblem(stateFolder: string): string | undefined {
  const written = (path = ''): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (written(readLaunch(stateFolder)?.bin) <= written(pidFile(stateFolder))) return undefined;
  return 'Homeport has been upgraded since it started. Restart it: homeport service install';
}

/** For systemd and launchd. Once Homeport or Node is removed it ends with 0, so that they stop trying. */
export function unixCommand({ node, bin }: Launch, stateFolder: string): string[] {
  const script = '[ -x "$1" ] && [ -f "$2" ] || exit 0; exec "$@" >/dev/null 2>>"$0"';
  return ['/bin/sh', '-c', script, crashFile(stateFolder), node, bin, 'service', 'run'];
}
