import { createHash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { Decompress } from 'fzstd';
import type { OpenFile } from '../../../../policy/open-file.ts';
import { bytesAt, TextFile } from '../../../system/text-file.ts';
import { parseFields, type Fields } from './fields.ts';

const BLOCK_BYTES = 2 ** 18;
const LONGEST_LINE = 2 ** 26;
const LINE_FEED = 10;

/** A line's bytes, which last until the next is asked for, or none if it is too long. `end` is in the file. */
export interface Line {
  bytes: Buffer | undefined;
  end: number;
  /** False for what follows the last line feed, which may be half written. */
  isWhole: boolean;
}

/** Fills a part of a buffer with the next bytes, and says how many there were. */
type Source = (into: Buffer, at: number) => number;

function plainSource(file: OpenFile, start: number): Source {
  let position = start;
  return (into, at) => {
    const length = readSync(file.fd, into, at, Math.min(into.length - at, file.size - position), position);
    position += length;
    return length;
  };
}

function compressedSource(file: OpenFile): Source {
  const ready: Buffer[] = [];
  const stream = new Decompress((part) => part.length > 0 && ready.push(Buffer.from(part)));
  let position = 0;
  return (into, at) => {
    // Small steps, since a few bytes can stand for a great many.
    for (; ready.length === 0 && position < file.size; position += 4096)
      stream.push(bytesAt(file, position, 4096), position + 4096 >= file.size);
    const part = ready.shift();
    const length = part?.copy(into, at) ?? 0;
    if (part && length < part.length) ready.unshift(part.subarray(length));
    return length;
  };
}

/** An open file of JSON lines, which are split at line feeds only: agents write U+2028 raw. */
export class TranscriptFile {
  readonly isCompressed: boolean;
  readonly #file: OpenFile;
  readonly #text: TextFile;

  constructor(path: string) {
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const { size, mtimeMs } = fstatSync(fd);
      this.#file = { fd, size, modifiedMs: mtimeMs, shown: 'It' };
      this.isCompressed = path.endsWith('.zst');
      this.#text = new TextFile(this.isCompressed ? { ...this.#file, size: 0 } : this.#file);
    } catch (error) {
      closeSync(fd);
      throw error;
    }
  }

  get isUtf8(): boolean {
    return this.#text.unit === 1;
  }

  close(): void {
    closeSync(this.#file.fd);
  }

  /** Tells an append from a rewrite: the same while the first and the last bytes before `offset` are. */
  fingerprint(offset: number): string {
    const length = Math.min(offset, 1024);
    return createHash('sha256')
      .update(bytesAt(this.#file, 0, length))
      .update(bytesAt(this.#file, offset - length, length))
      .digest('base64')
      .slice(0, 16);
  }

  /** A line's record: null for a blank line, undefined for a broken one. */
  parse(bytes: Buffer): Fields | null | undefined {
    const line = this.#text.decode(bytes);
    // A crash leaves NULs before the next record, and joining files leaves byte order marks.
    const json = line.startsWith('{') ? line : line.replace(/^[\0\s]+/, '');
    return json === '' ? null : parseFields(json);
  }

  *lines(offset = 0, block = Buffer.allocUnsafe(BLOCK_BYTES)): Generator<Line> {
    const text = this.#text;
    let position = Math.max(offset, text.start);
    const source = this.isCompressed ? compressedSource(this.#file) : plainSource(this.#file, position);
    let [buffer, held, isTooLong] = [block, 0, false];
    for (let added = source(buffer, held); added > 0; added = source(buffer, held)) {
      const filled = buffer.subarray(0, held + added);
      let start = 0;
      for (
        let at = text.indexOf(filled, LINE_FEED, held);
        at >= 0;
        at = text.indexOf(filled, LINE_FEED, start)
      ) {
        const bytes = isTooLong ? undefined : filled.subarray(start, at);
        [start, isTooLong] = [at + text.unit, false];
        yield { bytes, end: position + start, isWhole: true };
      }
      if (filled.length - start >= LONGEST_LINE) [start, isTooLong] = [filled.length, true];
      if (filled.length - start === buffer.length) buffer = Buffer.allocUnsafe(buffer.length * 4);
      held = filled.copy(buffer, 0, start);
      position += start;
    }
    if (held > 0 && !isTooLong)
      yield { bytes: buffer.subarray(0, held), end: position + held, isWhole: false };
  }
}

/** Every record of a file that can be read. */
export function* recordsOf(path: string): Generator<Fields> {
  const file = new TranscriptFile(path);
  try {
    for (const { bytes } of file.lines()) {
      const record = bytes && file.parse(bytes);
      if (record) yield record;
    }
  } finally {
    file.close();
  }
}
