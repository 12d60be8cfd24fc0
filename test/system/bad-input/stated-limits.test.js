// The limits that the manual states and no setting moves, each just below and far above.
import { appendFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { classifyCommand } from '../../../policy/destructive/classify.ts';
import { SCOPES } from '../../../policy/scopes.ts';
import { steps } from '../../connector/tools/training/logs.js';
import { ClaudeTranscript } from '../../support/agents/transcripts.js';
import { startTarget, UNLIMITED } from './target.js';

const MB = 2 ** 20;
let pc, me;
beforeAll(async () => {
  pc = await startTarget({ ...UNLIMITED, safeCommandSeconds: 30 });
  me = await pc.connect(SCOPES);
});
afterAll(() => pc.close());

const text = async (tool, args) => (await me.call(tool, args)).text;
const safe = (command) => text('run_safe_command', { command });
const filled = (bytes, line = `${'a '.repeat(31)}b\n`) => Buffer.alloc(bytes, line).toString();
const file = (content, name = 'big.txt') => pc.write(name, content);
const session = () => new ClaudeTranscript(pc.home, {});
const picture = (side) =>
  sharp({ create: { width: side, height: side, channels: 3, background: 'red' } })
    .png()
    .toBuffer();

async function inRepository(name, before, after) {
  pc.write(`${name}/a.txt`, before);
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) pc.git(name, ...args);
  pc.write(`${name}/a.txt`, after);
  return text('git_diff', { path: name }).finally(() => rmSync(join(pc.home, name), { recursive: true }));
}

const attach = async (files, bytes) => {
  const attachments = Array.from({ length: files }, () => ({
    name: 'a.txt',
    base64: btoa(filled(bytes)),
  }));
  return (await pc.owner('reply_to_agent_session', { id: 'nobody', message: 'See', attachments })).text;
};

// Each row: what is limited, how to try an amount, an amount and answer below the limit, and the same above it.
// oxfmt-ignore
it.for([
  ['characters of a path', (n) => text('read_file', { path: 'a/'.repeat(n / 2) }), [4000, /a\/a/], [2e6, /4,096/]],
  ['characters of a folder for an agent', (n) => text('start_agent_session', { agent: 'claude', cwd: 'a/'.repeat(n / 2), message: 'Go' }), [4000, /a\/a/], [2e6, /4,096/]],
  ['characters of a path in the safe shell', (n) => safe(`cat $(printf 'a/%.0s' $(seq ${n / 2})) 2>&1 | tail -c 60`), [4000, /No such|not exist/], [2e5, /4,096/]],
  ['characters of a safe command', (n) => safe('echo hi'.padEnd(n)), [20_000, /\nhi/], [3e6, /20,000/]],
  ['numbers in braces', (n) => safe(`echo {1..${n}} | wc -w`), [10_000, /\n10000/], [1e12, /at most 10,000/]],
  ['commands in one call', (n) => safe(`for ((i = 0; i < ${n}; i++)); do :; done; echo end`), [99_000, /\nend/], [1e9, /too many commands/]],
  ['text in a pipe', (n) => safe(`cat ${`${file(filled(MB))} `.repeat(n)} | wc -l`), [15, /\n245760/], [300, /size limit/]],
  ['characters to write', (n) => text('write_file', { path: 'new.txt', content: 'a b\n'.repeat(n / 4) }), [1e6, /waits for approval/], [3e6, /1000000|1,000,000/]],
  ['the size of a file to replace', (n) => text('write_file', { path: file(filled(n)), content: 'a' }), [4 * MB, /waits for approval/], [200 * MB, /4 MB/]],
  ['characters of a message', (n) => text('send_agent_message', { id: 'nobody', message: 'a'.repeat(n) }), [32_000, /nobody/], [3e6, /32,000/]],
  ['sessions to message', (n) => text('send_agent_message', { id: Array.from({ length: n }, (_, at) => `s${at}`), message: 'a' }), [20, /0 of 20/], [2e5, /1 to 20/]],
  ['attachments', (n) => attach(n, 10), [5, /nobody/], [5e4, /Bad arguments/]],
  ['the size of attachments', (n) => attach(1, n), [20 * MB, /nobody/], [90 * MB, /20 MB is the most/]],
  ['characters to type', (n) => text('type_text', { text: 'a'.repeat(n) }), [10_000, /start_desktop_control/], [3e6, /10000/]],
  ['desktop steps', (n) => text('run_desktop_steps', { steps: Array(n).fill({ action: 'wait', ms: 1 }) }), [50, /start_desktop_control/], [1e5, /50/]],
  ['words to search for', (n) => text('search_agent_sessions', { query: Array.from({ length: n }, (_, at) => `w${at}`).join(' ') }), [16, /^No /], [3e5, /^No |Bad arguments/]],
  ['the reach of a tail', (n) => text('tail_file', { path: file(`first\n${filled(n, 'a ')}\n`), lines: 2, maxBytes: 1000 }), [15 * MB, /big\.txt/], [200 * MB, /too far back/]],
  ['the column of a long line', (column) => text('read_file', { path: file(filled(50 * MB, 'a ')), column }), [999_000, /a a a/], [4e7, /at most 1000000/]],
  ['the size of an image', async (n) => { const path = file(await picture(9), 'a.png'); truncateSync(path, n); return text('read_file', { path }); }, [32 * MB, /9.9/], [4000 * MB, /32 MB/]],
  ['pixels of an image', async (side) => text('read_file', { path: file(await picture(side), 'a.png') }), [8000, /to fit/], [16_000, /64 million/]],
  ['errors in a log', (n) => text('diagnose_log', { path: file('a.c:1:2: error: no\n'.repeat(n)) }), [19_000, /^1 error/], [5e6, /^At least/]],
  ['the sample of a training log', (n) => text('get_training_status', { path: file(filled(n, 'step=1 loss=9\n') + steps(10, 1000)) }), [4 * MB, /step 1000/], [200 * MB, /step 1000/]],
  ['the size of a file to compare', (n) => inRepository('large', filled(n), `${filled(n)}more\n`), [7.9 * MB, /\+.*more/], [60 * MB, /binary/i]],
  ["one file's patch", (n) => inRepository('changed', '', filled(n)), [3.5 * MB, /\+a a/], [7.9 * MB, /\+a a/]],
  ['a line of a transcript', (n) => { const one = session().turn('Go').save(); appendFileSync(one.path, `${JSON.stringify({ type: 'user', message: { content: filled(n, 'word ') } })}\n`); return text('read_agent_session', { id: one.id }).finally(() => rmSync(one.path)); }, [63 * MB, /word word/], [300 * MB, /not fully understood/]],
  ['a command to classify', (n) => classifyCommand('ls; '.padEnd(32).repeat(n / 32), 'bash') ?? 'harmless', [32_000, /harmless/], [4e6, /long|not checked/]],
])('limits %s', async ([_name, attempt, ...amounts]) => {
  for (const [amount, answer] of amounts) expect((await attempt(amount)).slice(0, 3000)).toMatch(answer);
  await pc.rejectAll();
  expect(pc.harm()).toEqual([]);
});
