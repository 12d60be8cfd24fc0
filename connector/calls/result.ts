/** Lines that may be more than a result can hold. The pipeline redacts them, then keeps what fits. */
export interface Listing {
  lines: readonly string[];
  /** Which end of the list survives a cut. */
  keep?: 'first' | 'last';
  /** Longer lines are shortened. */
  width?: number;
  /** Left out from the start, after redaction, so that no secret is split. */
  skipCharacters?: number;
  /** The line just before the first. It is not shown, but tells the redactor if a key is under way. */
  preceding?: string;
  /** The closing line, given how many lines fit: what was left out and which argument continues.
   * `cutAt` is how many characters fit of a first line that is too long by itself. */
  footer(shown: number, cutAt?: number): string | undefined;
}

export interface Image {
  base64: string;
  mimeType: string;
}

/** What a handler returns. */
export interface Result {
  /** The answer, which comes first. As a function, it is told how many lines of the listing fit. */
  text: string | ((shown: number) => string);
  listing?: Listing;
  image?: Image;
  /** For the owner's `--json`. It is not redacted, and never goes to another caller. */
  data?: unknown;
  /** For the card alone: hosts keep it from the model. It is neither redacted nor recorded. */
  meta?: Readonly<Record<string, unknown>>;
}

/** What a caller receives: redacted and within the limits. */
export interface Reply {
  text: string;
  isError: boolean;
  image?: Image;
  data?: unknown;
  meta?: Result['meta'];
}

/** A result of the given lines, leaving out the absent ones. */
export function text(...lines: readonly (string | false | undefined)[]): Result {
  return { text: lines.filter((line) => typeof line === 'string').join('\n') };
}

/** Notes about a result, set apart from its content. Undefined when there are none. */
export function bracketed(...notes: readonly (string | false | undefined)[]): string | undefined {
  return notes.some(Boolean) ? `[${notes.filter(Boolean).join(' ')}]` : undefined;
}
