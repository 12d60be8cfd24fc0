import {
  spawn,
  type ChildProcess,
  type ChildProcessByStdio,
  type ChildProcessWithoutNullStreams,
} from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { type Readable, Writable } from 'node:stream';

interface Options {
  cwd?: string;
  env: NodeJS.ProcessEnv;
  /** For a program that starts others in groups of their own, as coding agents do. */
  scatters?: boolean;
}

// A sentry in the program's own process group waits on a pipe whose other end only the gateway holds.
// It is there before the program starts, so no moment is left in which a crash would leave an orphan.
const SENTRY_THEN_PROGRAM = '( (read -r line <&3 || kill -s KILL 0) >/dev/null 2>&1 & ); exec "$@" 3<&-';

// The program gets a second to end its own children. On Linux, an inherited variable then finds the rest.
const SWEEPER_THEN_PROGRAM = `( (
  trap '' TERM; read -r line <&3 && exit
  kill -s TERM 0; sleep 1
  for pass in 1 2; do
    for file in $(grep -lsF "HOMEPORT_TIED=$0" /proc/[0-9]*/environ); do
      file=\${file#/proc/}; kill -s KILL "\${file%/environ}"
    done
  done
  kill -s KILL 0
) >/dev/null 2>&1 & ); export HOMEPORT_TIED="$0"; exec "$@" 3<&-`;

/**
 * Starts a program that leads its own process group, and that dies with its group if the gateway
 * dies first, even by SIGKILL. On Windows, Node itself ends the program, but not what that started.
 */
export function spawnTied(
  program: string,
  args: readonly string[],
  options: Options,
): ChildProcessWithoutNullStreams;
export function spawnTied(
  program: string,
  args: readonly string[],
  options: Options,
  input: 'ignore',
): ChildProcessByStdio<null, Readable, Readable>;
export function spawnTied(
  program: string,
  args: readonly string[],
  options: Options,
  input: 'pipe' | 'ignore' = 'pipe',
): ChildProcess {
  if (process.platform === 'win32')
    return spawn(program, args, { ...options, stdio: [input, 'pipe', 'pipe'], windowsHide: true });
  const script = options.scatters ? [SWEEPER_THEN_PROGRAM, randomUUID()] : [SENTRY_THEN_PROGRAM, 'sh'];
  const child = spawn('/bin/sh', ['-c', ...script, program, ...args], {
    ...options,
    stdio: [input, 'pipe', 'pipe', 'pipe'],
    detached: true,
  });
  const [, , , sentry] = child.stdio;
  sentry?.on('error', () => undefined);
  if (sentry instanceof Writable) child.once('exit', () => sentry.end('\n'));
  return child;
}

/** Ends a program from `spawnTied` just as the gateway's death would. */
export function cutTie(child: ChildProcess): void {
  const [, , , sentry] = child.stdio;
  if (sentry) sentry.destroy();
  else child.kill();
}
