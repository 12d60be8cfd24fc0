import type { SharedPath } from '../../../../policy/path-guard.ts';
import { redact } from '../../../../policy/redaction.ts';
import type { CallContext } from '../../../calls/tool.ts';
import { pacer } from '../../../system/pacing.ts';
import type { TextFile } from '../../../system/text-file.ts';
import { linesFrom, skipLines } from '../../../system/text-lines.ts';
import { findPlaces, type Place } from './places.ts';
import { exceptionAfter, sightingAt, type Sighting } from './sightings.ts';
import { kindOf, shapeOf, TRACEBACK, type Kind } from './signs.ts';

/** An error where it first stands, with its repeats. */
export interface LogError extends Sighting {
  kind: Kind;
  /** Its evidence stands above it. */
  endsTraceback: boolean;
  times: number;
  lastLine: number;
}

export interface LogErrors {
  /** In the order of the log. */
  errors: LogError[];
  /** From this line on, the most frequent kinds of line were not read, so counts are a minimum. */
  floodedFrom: number | undefined;
  /** Whether there were more different errors than are kept. */
  overflowed: boolean;
}

const KEPT_OF_A_KIND = 1000;
const HEADER = new RegExp(`${TRACEBACK}.:$`);

async function* sightings(
  text: TextFile,
  places: readonly Place[],
  signal: AbortSignal,
): AsyncGenerator<Sighting> {
  const pace = pacer(signal);
  let known = { line: 1, start: text.start };
  let done = -1;
  for (const { line, offset } of places) {
    await pace();
    if (text.unit === 1) {
      // The log may have grown since it was opened.
      if (offset < done || offset >= text.size) continue;
      const sighting = sightingAt(text, line, offset);
      done = sighting.end;
      yield sighting;
    } else if (line > done) {
      const { offset: start } = await skipLines(text, known.start, line - known.line, signal);
      [known, done] = [{ line, start }, line];
      const first = sightingAt(text, line, start);
      const isRedrawn = /^\r[^\n]/.test(text.window(first.end, 4));
      const [whole] = isRedrawn
        ? await linesFrom(text, start, { lines: 1, characters: Infinity }, signal)
        : [];
      yield whole ? { line, start, text: redact(whole.text) } : first;
    }
  }
}

/** The errors of a log, wherever they stand, with repeats collapsed. `text` is `path`, opened. */
export async function findErrors(
  path: SharedPath,
  text: TextFile,
  context: Pick<CallContext, 'programs' | 'signal'>,
): Promise<LogErrors> {
  const { places, floodedFrom } = await findPlaces(path, text, context);
  const errors = new Map<string, LogError>();
  const kept = { cause: 0, logged: 0, outcome: 0 };
  let tracebackEnd = 0;
  for await (const seen of sightings(text, places, context.signal)) {
    if (seen.line <= tracebackEnd) continue;
    const isHeader = HEADER.test(seen.text.trimEnd());
    const exception = isHeader ? await exceptionAfter(text, seen, context.signal) : undefined;
    // A heading whose exception was not found says no more than that something failed.
    const kind = exception ? 'cause' : isHeader ? 'outcome' : kindOf(seen.text);
    if (!kind) continue;
    if (exception) tracebackEnd = exception.line;
    const { line, start, text: words } = exception ?? seen;
    const shape = shapeOf(words);
    const first = errors.get(shape);
    if (first) Object.assign(first, { times: first.times + 1, lastLine: line });
    else if ((kept[kind] += 1) <= KEPT_OF_A_KIND) {
      const endsTraceback = exception !== undefined;
      errors.set(shape, { line, start, text: words, kind, endsTraceback, times: 1, lastLine: line });
    }
  }
  const overflowed = Object.values(kept).some((amount) => amount > KEPT_OF_A_KIND);
  return { errors: [...errors.values()], floodedFrom, overflowed };
}

/** The most telling first: the very first error, then causes, then the rest. Outcomes only for want of a cause. */
export function ranked(errors: readonly LogError[]): LogError[] {
  const of = (wanted: Kind): LogError[] => errors.filter(({ kind }) => kind === wanted);
  const first = errors.filter(({ kind }) => kind !== 'outcome').slice(0, 1);
  const causes = of('cause');
  return [...new Set([...first, ...causes, ...of('logged'), ...(causes.length > 0 ? [] : of('outcome'))])];
}
