import { setImmediate as nextTurn } from 'node:timers/promises';
import { redact } from '../../../../policy/redaction.ts';
import { Refusal } from '../../../../policy/refusal.ts';
import { size } from '../../../calls/phrases.ts';
import { withoutControls } from '../../../system/terminal-text.ts';
import type { TextFile } from '../../../system/text-file.ts';

const LF = 0x0a;
const CR = 0x0d;
const FIRST_BLOCK = 16 * 1024;
const BLOCK = 256 * 1024;
/** The redactor follows a private key for 20,000 characters, and otherwise looks one line each way. */
const KEY_REACH = 48 * 1024;
const LINE_REACH = 1024;

/** Without colour codes and CRLF, but not yet redacted. */
export function plain(written: string): string {
  if (!/[\0-\x08\x0b-\x1f\x7f-\x9f]/.test(written)) return written;
  return written.replace(/\r*\n|[^\r\n]+|\r+/g, (part) => {
    if (part.endsWith('\n')) return '\n';
    return part.startsWith('\r') ? part : withoutControls(part);
  });
}

function afterBreaks(text: string, from: number, as: string): number {
  let at = from;
  for (let seen = as.indexOf('\n'); seen >= 0; seen = as.indexOf('\n', seen + 1))
    at = text.indexOf('\n', at) + 1;
  return at;
}

/**
 * Text as the shell may see it: without colour codes and CRLF, and redacted. `before` and `after`
 * are its surroundings, which must meet it at line breaks. A redraw is redacted as a line of its own.
 */
export function cleaned(written: string, before = '', after = ''): string {
  const body = plain(written);
  const [lead = '', own = '', rest = ''] = [plain(before), body, plain(after)].map((part) =>
    part.replaceAll('\r', '\n'),
  );
  const whole = lead + own + rest;
  const safe = redact(whole);
  if (safe === whole) return body;
  const start = afterBreaks(safe, 0, lead);
  const kept = safe.slice(start, rest ? afterBreaks(safe, start, own) : undefined);
  if (own === body) return kept;
  const breaks = (body.match(/[\r\n]/g) ?? []).values();
  return kept.replace(/\n/g, () => breaks.next().value ?? '\n');
}

export interface Block {
  text: string;
  /** The same stretch as it was written, which never leaves the gateway. */
  written: string;
}

/** A file as the shell sees it. It is only ever cut at line breaks, so no cut can split a secret. */
export class View {
  readonly source: TextFile;
  readonly #longestLine: number;
  readonly #signal: AbortSignal;

  constructor(source: TextFile, longestLine: number, signal: AbortSignal) {
    this.source = source;
    this.#longestLine = longestLine;
    this.#signal = signal;
  }

  /** `from` and `to` are the starts of lines. */
  async *forwards(from = this.source.start, to = this.source.size): AsyncGenerator<Block> {
    for (let [start, length] = [from, FIRST_BLOCK]; start < to; length = BLOCK) {
      if (start > from) await nextTurn(undefined, { signal: this.#signal });
      const end = this.#breakAfter(start, length, to);
      yield this.#block(start, end);
      start = end;
    }
  }

  async *backwards(): AsyncGenerator<Block> {
    for (let [end, length] = [this.source.size, FIRST_BLOCK]; end > this.source.start; length = BLOCK) {
      const start = this.#breakBefore(end, length);
      yield this.#block(start, end);
      end = start;
      await nextTurn(undefined, { signal: this.#signal });
    }
  }

  tooLong(): Refusal {
    return new Refusal(
      `${this.source.file.shown} has a line of over ${size(this.#longestLine)} (limits.safeFileBytes). read_file, tail_file and search_files read it.`,
    );
  }

  #block(start: number, end: number): Block {
    const { source } = this;
    const from = Math.max(source.start, start - KEY_REACH);
    const written = source.decode(source.bytes(start, end - start));
    const before = source.window(from, start - from);
    const nearKey = before.includes('PRIVATE KEY') || written.includes('PRIVATE KEY');
    const after = source.window(end, nearKey ? KEY_REACH : LINE_REACH);
    return { written, text: cleaned(written, nearKey ? before : before.slice(-LINE_REACH), after) };
  }

  #wider(length: number): number {
    if (length >= this.#longestLine) throw this.tooLong();
    return Math.min(length * 4, this.#longestLine + (this.#longestLine % 2));
  }

  #breakAfter(start: number, length: number, to: number): number {
    const { source } = this;
    if (start + length >= to) return to;
    const bytes = source.bytes(start, length);
    if (bytes.length < length) return to;
    let at = source.lastIndexOf(bytes, LF, length);
    // The last unit is left out, since a line feed may follow it.
    if (at < 0) at = source.lastIndexOf(bytes, CR, length - source.unit);
    return at < 0 ? this.#breakAfter(start, this.#wider(length), to) : start + at + source.unit;
  }

  #breakBefore(end: number, length: number): number {
    const { source } = this;
    const start = end - length - (end % source.unit);
    if (start <= source.start) return source.start;
    // The block's own closing CRLF is no place to start it.
    const bytes = source.bytes(start, length - 2 * source.unit);
    let at = source.indexOf(bytes, LF, 0);
    if (at < 0) at = source.indexOf(bytes, CR, 0);
    return at < 0 ? this.#breakBefore(end, this.#wider(length)) : start + at + source.unit;
  }
}
