import * as z from 'zod';
import type { Result } from '../../calls/result.ts';
import { argumentReader, type CallContext } from '../../calls/tool.ts';
import type { Liveness } from '../agents/liveness/liveness.ts';
import type { Sessions } from '../agents/sessions.ts';
import type { Scanner } from './logs/scanner.ts';
import type { WatchEvent } from './record.ts';
import type { Round } from './round.ts';

export interface Sources {
  sessions: Sessions;
  liveness: Liveness;
}

export interface CheckContext extends CallContext, Sources {
  round: Round;
  scanner: Scanner;
  timeZone(): string;
  /** For how long the PC has not slept, as far as the gateway has seen. */
  awakeMs: number;
  /** Runs the tool that the type reuses. */
  reuse(args: Readonly<Record<string, unknown>>): Promise<Result>;
}

/** What one check found. Its events and its state are stored together or not at all. */
export interface Step<State> {
  state: State;
  /** How things stand, as a sentence that stays true until the next check. */
  status: string;
  events?: readonly WatchEvent[];
  isFiring?: boolean;
  /** Asks for the next check sooner than usual. */
  againMs?: number | undefined;
  /** Nothing is left to watch. */
  isOver?: boolean;
}

export interface Watcher<State> {
  /** The longest time between checks. */
  everyMs: number;
  /** What the owner must approve before anyone else may have this watch. */
  approval?: { title: string; detail: string; reason: string; staysOnPc: boolean };
  /** Whether it follows work that a sleeping PC would hold up. */
  isAtWork?(state: State): boolean;
  /** Refuses, with the cause, what could never work. `watching` completes "Watching for". */
  begin(context: CheckContext): Promise<{ state: State; watching: string }>;
  /** Takes microseconds, twice a second. A change in its answer starts a check, and nothing else comes of it. */
  glance?(state: State): string;
  /** A refusal says why the watch cannot run at present. */
  check(state: State, context: CheckContext): Promise<Step<State>>;
}

interface Traits {
  name: string;
  /** For the owner: when it fires. */
  about: string;
  /** For a model: its arguments, in as few words as will do. */
  usage: string;
  /** Its flags in a typical `homeport watches add`. */
  example: string;
  /** The tool whose rights it needs. */
  reuses?: string;
  /** Whether the clock drives it, so that nothing it wakes can make it fire. */
  isClock?: boolean;
  /** Asks for a check whenever there may be news, until the returned function is called. */
  follow?(sources: Sources, nudge: () => void): () => void;
}

export interface WatchType extends Traits {
  input: Readonly<Record<string, z.ZodType>>;
  /** Refuses arguments that are not this type's. */
  bind(args: Readonly<Record<string, unknown>>): Watcher<unknown>;
  /** Throws for a stored state that this type did not write. */
  checkState(state: unknown): void;
}

export function defineWatchType<Shape extends Record<string, z.ZodType>, State>(
  definition: Traits & {
    input: Shape;
    state: z.ZodType<State>;
    watcher(args: z.output<z.ZodObject<Shape>>): Watcher<State>;
  },
): WatchType {
  const { name, input, state } = definition;
  return {
    ...definition,
    bind: (args) => definition.watcher(argumentReader(`The ${name} watch`, input)(args)),
    checkState: (stored) => void state.parse(stored),
  };
}

export const fired = (text: string): WatchEvent => ({
  kind: 'fired',
  text,
});

export const recovered = (text: string): WatchEvent => ({ kind: 'recovered', text });

/** The part of a step for a condition that fires when it becomes true, and again when it recovers. */
export function condition(
  was: boolean,
  is: boolean,
  status: string,
): Pick<Step<unknown>, 'status' | 'events' | 'isFiring'> {
  return { status, isFiring: is, events: was === is ? [] : [is ? fired(status) : recovered(status)] };
}

export const GRACE_MS = 120_000;

/** The time until a silence has lasted too long. After a sleep, what was silent first gets time to speak. */
export function silenceLeftMs(since: number, minutes: number, { awakeMs }: CheckContext): number {
  const limitMs = minutes * 60_000;
  return Math.max(since + limitMs - Date.now(), Math.min(limitMs, GRACE_MS) - awakeMs);
}

/** Arguments that several types have. */
export const ARGUMENTS = {
  path: z.string().min(1).max(4096),
  pattern: z.string().min(1).max(1000),
  minutes: z.number().positive().max(525_600),
  seconds: (initial: number): z.ZodDefault<z.ZodNumber> =>
    z.number().min(1).max(86_400).default(initial).describe('Seconds between checks'),
};

/** What every watch takes besides the arguments of its type. */
export const COMMON = {
  name: z.string().trim().min(1).max(200).optional().describe('Name'),
  once: z.boolean().optional().describe('Remove it when it has fired'),
  wake: z.string().trim().min(1).max(200).optional().describe('Agent session to wake'),
  message: z.string().trim().min(1).max(4000).optional().describe('Message to go with its event'),
};
