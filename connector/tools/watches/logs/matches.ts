import { RE2JS } from 're2js';
import { errorMessage, Refusal } from '../../../../policy/refusal.ts';
import { shapeOf } from '../../files/diagnosis/signs.ts';
import { neededWords } from './needed-words.ts';
import { quoted } from './quoted.ts';

/** Lines that match and are alike but for their numbers. */
export interface Match {
  /** The first of them, fit to be shown. */
  line: string;
  shape: string;
  times: number;
}

const MOST_INSTRUCTIONS = 2000;
const MOST_SHAPES = 20;

/** A pattern that runs in linear time. As in search_files, lower case ignores case. */
export function compile(pattern: string): RE2JS {
  const refusal = (cause: string): Refusal => new Refusal(`The pattern cannot be used: ${cause}.`);
  if (/[\0-\x08\n-\x1f]/.test(pattern)) throw refusal('it must be one line, with no control characters');
  const hasCapital = /\p{Lu}/u.test(pattern.replace(/\\[pP]\{\w+\}|\\./g, ''));
  let compiled: RE2JS;
  try {
    compiled = RE2JS.compile(pattern, RE2JS.MULTILINE | (hasCapital ? 0 : RE2JS.CASE_INSENSITIVE));
  } catch (error) {
    const cause = errorMessage(error).replace(/^error parsing regexp: |(?<=`)\(\?m\)(?:\(\?i\))?/g, '');
    throw refusal(`${cause}. It is a regular expression, without look-around or back-references`);
  }
  if (compiled.programSize() > MOST_INSTRUCTIONS) throw refusal('its repeats make it too large');
  return compiled;
}

/** Gathers the lines that match, from text that is already redacted. */
export class Matches {
  readonly #pattern: RE2JS;
  /** A match in a line is also one in the text around it, unless the pattern speaks of the text's own ends. */
  readonly #fitsBlocks: boolean;
  readonly #words: RegExp | undefined;
  readonly #byShape = new Map<string, Match>();

  constructor(pattern: RE2JS) {
    this.#pattern = pattern;
    this.#words = neededWords(pattern.pattern(), (pattern.flags() & RE2JS.CASE_INSENSITIVE) !== 0);
    this.#fitsBlocks = !/\\[Az]|\(\?\w*-/.test(pattern.pattern());
  }

  get all(): Match[] {
    return [...this.#byShape.values()];
  }

  mayMatter(text: string): boolean {
    return this.#words?.test(text) ?? true;
  }

  read(text: string): void {
    if (this.#fitsBlocks && !this.#isIn(text)) return;
    for (const line of text.split('\n')) if (line !== '' && this.#isIn(line)) this.#add(line);
  }

  /** Nobody sees the spaces with which a line is padded, so they do not keep `$` from its end. */
  #isIn(text: string): boolean {
    const pattern = this.#pattern;
    if (pattern.test(text)) return true;
    if (!pattern.pattern().includes('$') || !/[ \t]$/m.test(text)) return false;
    return pattern.test(
      text
        .split('\n')
        .map((line) => line.trimEnd())
        .join('\n'),
    );
  }

  #add(line: string): void {
    // Past so many kinds, the rest are only counted.
    const shape = this.#byShape.size < MOST_SHAPES ? shapeOf(line) : '';
    const match = this.#byShape.get(shape);
    if (match) match.times += 1;
    else this.#byShape.set(shape, { line: quoted(line), shape, times: 1 });
  }
}
