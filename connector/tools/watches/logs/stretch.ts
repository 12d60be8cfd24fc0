import type { OpenFile } from '../../../../policy/open-file.ts';
import { TextFile } from '../../../system/text-file.ts';
import { plain, View } from '../../commands/safe/view.ts';

/** What is new in a log. */
export interface Stretch {
  file: OpenFile;
  encoding: string | undefined;
  /** The start of a line or of a redraw. */
  from: number;
  /** Whether a last line counts although nothing ends it yet. */
  toEnd: boolean;
  /** Whether the first line was already reported, half written. */
  skipsFirst: boolean;
}

export interface Progress {
  /** Where the first line starts that is unread or not yet ended. */
  offset: number;
  /** Whether more is there to be read at once. */
  isBehind: boolean;
}

export interface LineReader {
  /** Sees text that is not redacted, so it may turn down only what `read` would find nothing in. */
  mayMatter(text: string, bytesAfter: number): boolean;
  read(lines: string): void;
}

const [LF, CR] = [0x0a, 0x0d];
/** One request reads about this much, so that other watches get their turn. */
const TURN_BYTES = 1024 * 1024;
/** A longer line is passed over: it cannot be redacted in pieces. */
const LONGEST_LINE = 4 * TURN_BYTES;
const PIECE_BYTES = 64 * 1024;
const PROBE_BYTES = 16 * 1024;

/** The offset after the last line feed or carriage return between `from` and `to`, or `from`. */
export function lastBreak(text: TextFile, from: number, to: number): number {
  for (let end = to - (to % text.unit); end > from; end -= PROBE_BYTES) {
    const start = Math.max(from, end - PROBE_BYTES);
    const bytes = text.bytes(start, end - start);
    const length = bytes.length - (bytes.length % text.unit);
    const at = Math.max(text.lastIndexOf(bytes, LF, length), text.lastIndexOf(bytes, CR, length));
    if (at >= 0) return start + at + text.unit;
  }
  return from;
}

/** The offset after the first break from `from` on, if there is one. */
function nextBreak(text: TextFile, from: number): number | undefined {
  for (let start = from; start < text.size; start += PROBE_BYTES) {
    const bytes = text.bytes(start, PROBE_BYTES);
    const found = [text.indexOf(bytes, LF, 0), text.indexOf(bytes, CR, 0)].filter((at) => at >= 0);
    if (found.length > 0) return start + Math.min(...found) + text.unit;
  }
  return undefined;
}

/** Hands over whole lines, redacted and without colour. Each redraw of a progress bar is a line. */
export async function readStretch(stretch: Stretch, reader: LineReader): Promise<Progress> {
  const text = new TextFile(stretch.file, stretch.encoding);
  const view = new View(text, 2 * LONGEST_LINE, new AbortController().signal);
  const start = Math.max(stretch.from, text.start);
  const reach = Math.min(text.size, start + TURN_BYTES);
  let offset = lastBreak(text, start, reach);
  if (offset === start && reach < text.size) offset = nextBreak(text, reach) ?? start;
  const isBehind = offset > start && reach < text.size;
  const to = stretch.toEnd && !isBehind ? text.size - (text.size % text.unit) : offset;
  const from = stretch.skipsFirst ? (nextBreak(text, start) ?? to) : start;
  for (let piece = from; piece < to;) {
    const end = Math.min(to, nextBreak(text, piece + PIECE_BYTES) ?? to);
    const isWanted =
      end - piece <= LONGEST_LINE && reader.mayMatter(plain(text.window(piece, end - piece)), to - end);
    for await (const block of isWanted ? view.forwards(piece, end) : [])
      reader.read(block.text.replaceAll('\r', '\n'));
    piece = end;
  }
  return { offset, isBehind };
}
