import { errorCode } from '../refusal.ts';
import { bashSteps } from './bash.ts';
import { cmdSteps } from './cmd.ts';
import { isStatePath, STATE_REASON } from './homeport.ts';
import { Lookout } from './lookout.ts';
import { powershellSteps } from './powershell.ts';
import { programSteps } from './programs.ts';
import { held, programName, script, type Shell, type Step, UNKNOWN } from './step.ts';
import { destructiveWord } from './tool-names.ts';
import type { Workplace } from './workplace.ts';

const MOST_CHARACTERS = 32_000;
const MOST_STEPS = 2000;
const MOST_LEVELS = 16;
const TOO_MUCH = 'is too long or too deeply nested to be checked';
const NO_FILE = /^(?:\/dev\/(?:null|stdout|stderr|tty|fd\/[12])|nul:?)$/i;

function scriptSteps(text: string, shell: Shell, input: string | undefined): Step[] {
  if (text.includes(UNKNOWN))
    return held('runs commands that are piped in or put together as it runs, which cannot be checked');
  if (shell === 'bash') return bashSteps(text, input);
  return shell === 'cmd' ? cmdSteps(text) : powershellSteps(text);
}

function writeSteps(path: string, append: boolean, lookout: Lookout | undefined): Step[] {
  if (NO_FILE.test(path)) return [];
  if (isStatePath(path)) return held(STATE_REASON);
  if (/^\/(?:dev|proc|sys)\//.test(path)) return held('writes to a device or to the kernel');
  if (!append) lookout?.noteWrite(path);
  return append || lookout ? [] : held('overwrites a file, if it exists');
}

/** A step, and the lookout if it can see the files that the step sees. */
type Placed = [Step, Lookout | undefined];

function nextSteps(step: Exclude<Step, { kind: 'held' }>, lookout: Lookout | undefined): Placed[] {
  if (step.kind === 'write')
    return writeSteps(step.path, step.append, lookout).map((next) => [next, lookout]);
  if (step.kind === 'script')
    return scriptSteps(step.text, step.shell, step.input).map((next) => [next, lookout]);
  if (lookout?.takes(step)) return [];
  // A program's own output file is here, unless it is git's: -C moves that.
  const isHere = (next: Step): boolean | undefined =>
    next.kind === 'write' ? step.name !== 'git' : lookout?.staysHere(step);
  return programSteps(step).map((next) => [next, isHere(next) ? lookout : undefined]);
}

function firstReason(command: string, shell: Shell, lookout: Lookout | undefined): string | undefined {
  let steps = script(command, shell).map((step): Placed => [step, lookout]);
  const [written, started] = [new Set<string>(), new Set<string>()];
  let [stepsLeft, charactersLeft] = [MOST_STEPS, MOST_CHARACTERS * 8];
  for (let level = 0; steps.length > 0; level++) {
    const next: Placed[] = [];
    for (const [step, seer] of steps) {
      if (step.kind === 'held') return step.reason;
      if (step.kind !== 'write')
        charactersLeft -=
          (step.kind === 'run' ? step.args.join(' ') : step.text).length + (step.input?.length ?? 0);
      if (level > MOST_LEVELS || --stepsLeft < 0 || charactersLeft < 0) return TOO_MUCH;
      if (step.kind === 'run') started.add(step.name);
      if (step.kind === 'write') written.add(programName(step.path));
      next.push(...nextSteps(step, seer));
    }
    steps = next;
  }
  const runsOwnFile = [...written].some(
    (name) => name.includes('.') && started.has(name) && !lookout?.trustsScript(name, started),
  );
  return runsOwnFile ? 'runs a file that it has just downloaded or written' : lookout?.verdict();
}

/**
 * Why the command needs the owner's yes, in plain words, or undefined when it is harmless. It runs nothing.
 * What it cannot read counts as destructive. Without a `workplace` it looks at no file, so whatever could
 * overwrite one counts too.
 */
export function classifyCommand(command: string, shell: Shell, workplace?: Workplace): string | undefined {
  if (command.length > MOST_CHARACTERS) return TOO_MUCH;
  try {
    return firstReason(command, shell, workplace && new Lookout(command, workplace));
  } catch (error) {
    // From `limit`, or from brackets nested deeply enough to exhaust the stack.
    if (error instanceof RangeError) return TOO_MUCH;
    if (errorCode(error)) return 'names a file that could not be looked at';
    throw error;
  }
}

/** Why a tool of this name needs the owner's yes. Undefined when the name suggests no harm. */
export function classifyTool(name: string): string | undefined {
  if (name.length > 1000) return TOO_MUCH;
  const word = destructiveWord(name);
  return word && `is named like a tool that destroys data (${word})`;
}
