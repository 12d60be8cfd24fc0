import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { claudeLimitsFile } from '../state/claude-limits.ts';
import { fieldsOf, parseFields, type Fields } from '../tools/agents/transcripts/fields.ts';
import { standardInput } from './standard-input.ts';

const [YELLOW, RED] = [33, 31];
const DAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];
const CONTEXT_PARTS = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'];
const WINDOWS = { five_hour: '5 h', seven_day: 'week' };

const numberOf = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

function painted(text: string, colour: number | false): string {
  return colour && !process.env.NO_COLOR ? `\x1b[${colour}m${text}\x1b[0m` : text;
}

function tokens(amount: number): string {
  if (amount >= 1e6) return `${Math.floor(amount / 1e5) / 10}M`;
  return amount >= 1000 ? `${Math.floor(amount / 1000)}k` : String(amount);
}

function context(window: Fields): string {
  const usage = fieldsOf(window.current_usage);
  // Claude Code knows the size only after a reply.
  if (numberOf(usage.input_tokens) === undefined) return 'context not known yet';
  const used = CONTEXT_PARTS.reduce((sum, part) => sum + (numberOf(usage[part]) ?? 0), 0);
  const size = numberOf(window.context_window_size);
  const text = `context ${tokens(used)}${size ? ` of ${tokens(size)}` : ''}`;
  return painted(text, used >= 300_000 ? RED : used >= 150_000 && YELLOW);
}

function clock(time: Date): string {
  const day = time.toDateString() === new Date().toDateString() ? '' : `${DAYS[time.getDay()]} `;
  return day + time.toTimeString().slice(0, 5);
}

function allowance(name: string, { used_percentage, resets_at }: Fields): string[] {
  const [used, resets] = [numberOf(used_percentage), numberOf(resets_at)];
  if (used === undefined) return [];
  if (resets !== undefined && resets * 1000 <= Date.now()) return [`${name}: reset`];
  const left = Math.max(0, Math.floor(100 - used));
  const text = `${name}: ${left}% left${resets === undefined ? '' : `, resets ${clock(new Date(resets * 1000))}`}`;
  return [painted(text, left <= 10 ? RED : left <= 25 && YELLOW)];
}

/** Claude Code reports a plan's limits nowhere else, so they are kept for `get_agent_usage`. */
function keepLimits(stateFolder: string, limits: Fields): void {
  const [path, text] = [claudeLimitsFile(stateFolder), JSON.stringify(limits)];
  try {
    if (text === '{}' || (existsSync(path) && readFileSync(path, 'utf8') === text)) return;
    writeFileSync(`${path}.${process.pid}`, text, { mode: 0o600 });
    renameSync(`${path}.${process.pid}`, path);
  } catch {
    // The line is worth showing without a state folder.
  }
}

/** Prints Claude Code's status line from the JSON on standard input. */
export async function runStatusLine(stateFolder: string): Promise<void> {
  const given = parseFields(await standardInput());
  if (!given) {
    console.error("homeport statusline takes Claude Code's status as JSON on standard input.");
    process.exitCode = 1;
    return;
  }
  const limits = fieldsOf(given.rate_limits);
  const allowances = Object.entries(WINDOWS).flatMap(([key, name]) => allowance(name, fieldsOf(limits[key])));
  console.log([context(fieldsOf(given.context_window)), ...allowances].join(' · '));
  keepLimits(stateFolder, limits);
}
