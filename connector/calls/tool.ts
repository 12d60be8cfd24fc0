import * as z from 'zod';
import type { PathGuard } from '../../policy/path-guard.ts';
import { Refusal } from '../../policy/refusal.ts';
import type { Limits } from '../state/settings-schema.ts';
import type { Programs } from '../system/programs.ts';
import type { Caller, ToolScope } from './caller.ts';
import type { Card } from './card.ts';
import { PathArgument } from './path-argument.ts';
import type { Listing, Reply, Result } from './result.ts';

/** `stops` only takes access or work away, so it goes ahead even when the ledger cannot be written. */
export type Effect = 'reads' | 'acts' | 'destroys' | 'stops';

export interface CallContext {
  caller: Caller;
  /** Fires on revocation, loss of the scope, pause, cancellation and shutdown. */
  signal: AbortSignal;
  /** For paths that a tool finds by itself. Its arguments are cleared already. */
  guard: PathGuard;
  programs: Programs;
  limits: Limits;
  /** How much text this result can hold, so that a tool need not read more. */
  maxBytes: number;
}

/** A result, or the finished reply of another call, such as a job's. */
export type Outcome = Result | { relay: Reply };

/** An action that is worked out but not begun. `run` does what `title` and `detail` say, and no more. */
export interface Proposal {
  title: string;
  detail: string;
  /** Why it counts as destructive, if it does. */
  danger: string | undefined;
  /** Why it waits for the owner, or false if it need not, whatever the connector's own setting. */
  waits?: string | false;
  run(context: CallContext, jobId: string): Result | Promise<Result>;
  /** What it has printed so far: from a line, or else the end. */
  output?: (jobId: string, startLine?: number) => Listing;
}

interface Traits {
  name: string;
  scope: ToolScope;
  effect: Effect;
  description: string;
  /** Whether it can reach beyond this PC. */
  openWorld?: boolean;
  /** Also open to coding agents on this PC. */
  local?: boolean;
  /** What a host shows in the chat beside the result. */
  card?: Card;
  /** Hidden from the model. A host cannot be relied on for that, so the tool must still check who calls. */
  cardsOnly?: boolean;
  /** For a read that is polled many times a second: its answers are counted in the ledger, not listed. */
  tallied?: boolean;
  /**
   * Whether a console may call it without a passkey, which reads and stops may unless this says no.
   * True is for an action that runs, sends and widens nothing, such as a rename.
   */
  harmless?: boolean;
  /** Offers the `maxBytes` argument, for tools whose results can be long. */
  long?: boolean;
  /** Arguments that the ledger records by length alone. */
  recordedByLength?: readonly string[];
  /** What the ledger records of arguments that are only partly private. The value is not yet checked. */
  recordedAs?: Readonly<Record<string, (value: unknown) => unknown>>;
}

type Handler<Shape extends z.ZodRawShape, T> = (
  args: z.output<z.ZodObject<Shape>>,
  context: CallContext,
) => T | Promise<T>;

/** A tool whose action may need the owner's yes has `propose` in place of `run`. */
type Definition<Shape extends z.ZodRawShape> = Traits & {
  input: Shape;
} & ({ run: Handler<Shape, Outcome>; propose?: undefined } | { propose: Handler<Shape, Proposal> });

/** A call whose arguments are valid. */
export type BoundCall = { paths: readonly PathArgument[]; maxBytes: number | undefined } & (
  | { run(context: CallContext): Outcome | Promise<Outcome> }
  | { propose(context: CallContext): Proposal | Promise<Proposal> }
);

export interface Tool extends Traits {
  schema: z.ZodType;
  argumentNames: readonly string[];
  bind(args: Readonly<Record<string, unknown>>): BoundCall;
}

const SIZE = z.object({ maxBytes: z.int().min(1000).optional() });

function parsed<T>(schema: z.ZodType<T>, args: unknown, usage: string): T {
  const outcome = schema.safeParse(args);
  if (outcome.success) return outcome.data;
  const causes = outcome.error.issues
    .slice(0, 5)
    .map(({ path, message }) => [...path.slice(0, 1), message].join(': '));
  throw new Refusal(`Bad arguments. ${usage} ${causes.join('; ')}.`);
}

const usageOf = (name: string, names: readonly string[]): string =>
  `${name} takes: ${names.join(', ') || 'no arguments'}.`;

/** Checks the arguments of a tool, or of a step inside one. */
export function argumentReader<Shape extends z.ZodRawShape>(
  name: string,
  input: Shape,
  usage = usageOf(name, Object.keys(input)),
): (given: Readonly<Record<string, unknown>>) => z.output<z.ZodObject<Shape>> {
  // A misspelt argument is refused: ignoring it would answer another question than the one asked.
  const schema = z.strictObject(input);
  // Models send null for an argument that they mean to leave out.
  return (given) =>
    parsed(schema, Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)), usage);
}

export function defineTool<Shape extends z.ZodRawShape>(definition: Definition<Shape>): Tool {
  const schema = z.strictObject({ ...definition.input, ...(definition.long && SIZE.shape) });
  const argumentNames = Object.keys(schema.shape);
  const usage = usageOf(definition.name, argumentNames);
  const read = argumentReader(definition.name, definition.input, usage);
  return {
    ...definition,
    schema,
    argumentNames,
    bind(given) {
      const args = read(definition.long ? { ...given, maxBytes: null } : given);
      const paths = Object.values(args).filter((value) => value instanceof PathArgument);
      const { maxBytes } = parsed(SIZE, { maxBytes: given.maxBytes ?? undefined }, usage);
      return definition.propose
        ? { paths, maxBytes, propose: (context: CallContext) => definition.propose(args, context) }
        : { paths, maxBytes, run: (context: CallContext) => definition.run(args, context) };
    },
  };
}
