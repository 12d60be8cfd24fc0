import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import type * as z from 'zod';
import { errorCode, errorMessage, Refusal } from '../../policy/refusal.ts';

export type Tree = Record<string, unknown>;

export const isTree = (value: unknown): value is Tree =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** What is wrong with a value, in one line. */
export const issuesOf = ({ issues }: z.ZodError): string =>
  issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': ')).join('; ');

function syntaxProblem(source: string, error: unknown): string {
  const message = errorMessage(error).replace(/\s+/g, ' ');
  const position = /position (\d+)/.exec(message)?.[1];
  const line = position ? ` on line ${source.slice(0, Number(position)).split('\n').length}` : '';
  const hint = /escape/i.test(message) ? '; write each backslash of a path twice' : '';
  return `it is not valid JSON${line} (${message})${hint}`;
}

/** A JSON object in a file that the owner edits: as written, and as checked. A missing file is an empty object. */
export function readEditedJson<T>(path: string, schema: z.ZodType<T>): { written: Tree; value: T } {
  const broken = (cause: string): Refusal =>
    new Refusal(`${path} cannot be used: ${cause}. It was left as it is.`);
  let source = '{}';
  try {
    source = legacyHookDecode(readFileSync(path));
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw broken(errorMessage(error));
  }
  // The default settings share the whole home folder, so a damaged file must not pass for a missing one.
  if (source.trim() === '') throw broken('it is empty; write {} in it for the defaults');
  if (source.includes('\ufffd')) throw broken('it is not saved as UTF-8');
  let written: unknown;
  try {
    written = JSON.parse(source);
  } catch (error) {
    throw broken(syntaxProblem(source, error));
  }
  if (!isTree(written)) throw broken('it must hold one JSON object');
  const outcome = schema.safeParse(written);
  if (!outcome.success) throw broken(issuesOf(outcome.error));
  return { written, value: outcome.data };
}
