import { redact } from '../../policy/redaction.ts';
import { Refusal } from '../../policy/refusal.ts';
import { withoutControls } from '../system/terminal-text.ts';
import { number } from './phrases.ts';
import type { Listing, Reply, Result } from './result.ts';

/** Kept free for a footer or a note about a cut. */
const NOTE_BYTES = 300;

// Controls go first: a colour code in the middle of a secret would hide it from the redactor.
const safe = (text: string): string => redact(withoutControls(text));

function cutToBytes(text: string, bytes: number, keep: 'first' | 'last'): string {
  const whole = Buffer.from(text);
  const part = keep === 'first' ? whole.subarray(0, bytes) : whole.subarray(whole.length - bytes);
  return part.toString().replace(/^\ufffd+|\ufffd$/g, '');
}

function shortened(line: string, bytes: number, keep: 'first' | 'last'): { text: string; kept: number } {
  const part = cutToBytes(line, Math.max(0, bytes - 60), keep);
  const note = `[line cut: ${number(line.length - part.length)}+ characters left out]`;
  return { text: keep === 'first' ? `${part}… ${note}` : `${note} …${part}`, kept: part.length };
}

/** The listing's lines that fit in `budget` bytes. At least one does, shortened if need be. */
function fit(listing: Listing, budget: number): { body: string[]; shown: number; cutAt?: number } {
  const { keep = 'first', width = Infinity, preceding = '', skipCharacters = 0 } = listing;
  if (listing.lines.length === 0) return { body: [], shown: 0 };
  const withLead = safe(`${preceding}\n${listing.lines.join('\n')}`);
  const all = withLead.slice(withLead.indexOf('\n') + 1 + skipCharacters);
  if (all.length <= width && Buffer.byteLength(all) < budget)
    return { body: [all], shown: listing.lines.length };

  const lines: string[] = [];
  let left = budget;
  for (const whole of keep === 'last' ? all.split('\n').reverse() : all.split('\n')) {
    const line = whole.length > width ? shortened(whole, width, keep).text : whole;
    left -= Buffer.byteLength(line) + 1;
    if (left < 0 && lines.length > 0) break;
    if (left < 0) {
      const { text, kept } = shortened(whole, budget, keep);
      return { body: [text], shown: 1, cutAt: kept };
    }
    lines.push(line);
  }
  return { body: keep === 'last' ? lines.reverse() : lines, shown: lines.length };
}

function capped(text: string, maxBytes: number, remedy: string): string {
  const bytes = Buffer.byteLength(text);
  if (bytes <= maxBytes) return text;
  const kept = cutToBytes(text, maxBytes - NOTE_BYTES, 'first');
  return `${kept}\n[Cut: ${number(bytes - Buffer.byteLength(kept))} more bytes left out. ${remedy}]`;
}

/** Redacts a result, and only then cuts it to size. */
export function toReply(
  result: Result,
  limits: { maxBytes: number; imageCharacters: number; long: boolean },
): Reply {
  const { listing, image, data, meta } = result;
  if (image && image.base64.length > limits.imageCharacters) {
    throw new Refusal('The image is larger than a result can hold (limits.imageCharacters).');
  }
  const answer = (shown: number): string =>
    safe(typeof result.text === 'string' ? result.text : result.text(shown));
  let text = answer(listing?.lines.length ?? 0);
  if (listing) {
    const { body, shown, cutAt } = fit(listing, limits.maxBytes - Buffer.byteLength(text) - NOTE_BYTES);
    const footer = listing.footer(shown, cutAt);
    const head = shown === listing.lines.length ? text : answer(shown);
    text = [head, ...body, ...(footer ? [safe(footer)] : [])].join('\n');
  }
  const remedy = limits.long ? 'A larger maxBytes shows more.' : 'Ask for less.';
  return { text: capped(text, limits.maxBytes, remedy), isError: false, image, data, meta };
}

export function errorReply(message: string): Reply {
  return { text: capped(safe(message), 2000, ''), isError: true };
}
