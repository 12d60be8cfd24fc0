import { once } from 'node:events';
import { Socket } from 'node:net';
import { basename } from 'node:path';
import type { SharedPath } from '../../../policy/path-guard.ts';
import { errorCode, Refusal } from '../../../policy/refusal.ts';
import { duration } from '../../calls/phrases.ts';
import type { CallContext, Proposal } from '../../calls/tool.ts';
import { within } from '../../calls/within.ts';
import type { Account } from '../../state/state-folder.ts';
import { spawnTied } from '../../system/orphans.ts';
import type { Processes } from '../machine/processes.ts';
import { CommandOutput } from './command-output.ts';
import { killTree } from './process-tree.ts';
import { launchOf, type Launch } from './shell.ts';

interface Command {
  command: string;
  cwd: SharedPath;
  timeoutSeconds?: number | undefined;
}

interface Run {
  launch: Launch;
  cwd: string;
  seconds: number;
  output: CommandOutput;
  processes: Processes;
}

const USUAL_SECONDS = 600;
/** What a command left in the background holds its pipes open, and is not waited for. */
const DRAIN_MS = 200;

/** Runs the command to its end, and says how it ended. */
async function execute(
  { launch, cwd, seconds, output, processes }: Run,
  signal: AbortSignal,
): Promise<string> {
  const startedAt = performance.now();
  const child = spawnTied(launch.program, launch.args, { cwd, env: launch.env }, 'ignore');
  for (const stream of ['stdout', 'stderr'] satisfies (keyof typeof child)[]) {
    child[stream].setEncoding('utf8').on('data', (text: string) => output.add(stream, text));
  }
  const closed = new Promise<true>((resolve) => child.once('close', () => resolve(true)));
  let killed: Promise<void> | undefined;
  const kill = (): void => {
    if (child.pid !== undefined) killed ??= killTree(child.pid, processes);
  };
  const timer = setTimeout(kill, seconds * 1000);
  signal.addEventListener('abort', kill);
  try {
    await once(child, 'exit');
  } catch (error) {
    throw new Refusal(`The shell ${launch.program} could not be started (${errorCode(error)}).`);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', kill);
  }
  const took = duration(performance.now() - startedAt);
  await killed;
  const leftSome = !(await within(DRAIN_MS, closed));
  for (const pipe of [child.stdout, child.stderr]) {
    // Still read, so that a background program is not killed by a broken pipe.
    pipe.removeAllListeners('data').resume();
    if (pipe instanceof Socket && leftSome) pipe.unref();
  }
  if (killed)
    return `Ended at its time limit of ${duration(seconds * 1000)} (timeoutSeconds), with all that it started.`;
  const ending = child.exitCode === null ? `Ended by ${child.signalCode}` : `Exit code ${child.exitCode}`;
  return `${ending} after ${took}.${leftSome ? ' Something that it started is still running, and its output is not kept.' : ''}`;
}

export async function proposeCommand(
  { command, cwd, timeoutSeconds }: Command,
  { account, processes }: { account: Account; processes: Processes },
  { programs, limits }: CallContext,
): Promise<Proposal> {
  const seconds = timeoutSeconds ?? Math.min(USUAL_SECONDS, limits.jobSeconds);
  if (seconds > limits.jobSeconds) {
    throw new Refusal(
      `timeoutSeconds can be at most ${limits.jobSeconds} (limits.jobSeconds). Start longer work in the background.`,
    );
  }
  const launch = launchOf(command, account.env, programs);
  const shell = basename(launch.program);
  const { classifyCommand } = await import('../../../policy/destructive/classify.ts');
  const output = new CommandOutput();
  return {
    title: `Run in ${cwd.shown} with ${shell}, for up to ${duration(seconds * 1000)}`,
    detail: command,
    danger: launch.syntax
      ? classifyCommand(command, launch.syntax)
      : `a command for ${shell} cannot be inspected`,
    output: (jobId, startLine) => output.listing(jobId, startLine),
    async run({ signal }, jobId) {
      const text = await execute({ launch, cwd: cwd.real, seconds, output, processes }, signal);
      return { text, listing: output.listing(jobId) };
    },
  };
}
