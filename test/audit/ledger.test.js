import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { Ledger } from '../../audit/ledger.ts';
import { chainHash } from '../../audit/record.ts';
import { verify } from '../../audit/verify.ts';
import { openAudit } from '../../connector/state/database.ts';
import { makeStateFolder } from '../../connector/state/state-folder.ts';
import { BIN, callTool, Homeport, spawnChild, startHomeport, until } from '../support/homeport.js';

let pc, db, ledger;
const entry = (action, more) => ({
  kind: 'call',
  caller: 'c1',
  callerName: 'chat',
  action,
  outcome: 'ok',
  ...more,
});
const appendMany = (count) =>
  Promise.all(Array.from({ length: count }, (_, n) => ledger.append(entry(`tool_${n + 1}`))));

beforeEach(async () => {
  pc = new Homeport();
  makeStateFolder(pc.state);
  db = openAudit(pc.state);
  ledger = new Ledger(db);
  await appendMany(5);
});
afterEach(() => {
  db.close();
  vi.useRealTimers();
});

function rehash(from, to) {
  for (let seq = from; seq <= to; seq++) {
    const { hash: prev } = db.prepare('SELECT hash FROM records WHERE seq = ?').get(seq - 1);
    const { body } = db.prepare('SELECT body FROM records WHERE seq = ?').get(seq);
    db.prepare('UPDATE records SET prev = ?, hash = ? WHERE seq = ?').run(prev, chainHash(prev, body), seq);
  }
}
const EDIT = "UPDATE records SET body = replace(body, 'tool_3', 'other') WHERE seq = 3";

describe('audit verify', () => {
  it.each([
    [EDIT, 'Record 3 was altered'],
    ["UPDATE records SET body = 'not JSON' WHERE seq = 3", 'Record 3 was altered'],
    ['DELETE FROM records WHERE seq = 3', 'Record 3 is missing'],
    ['DELETE FROM records WHERE seq < 3', 'Record 1 is missing'],
    ['DELETE FROM records WHERE seq > 3', 'Record 4 is missing'],
    ['DELETE FROM records', 'Record 1 is missing'],
    [
      'UPDATE records SET seq = 9 WHERE seq = 2; UPDATE records SET seq = 2 WHERE seq = 4; UPDATE records SET seq = 4 WHERE seq = 9',
      'Record 2 was reordered',
    ],
  ])('names the first fault after: %s', async (edit, message) => {
    db.exec(edit);
    expect(await pc.cli('audit', 'verify')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
  });

  it('names a record whose own hash was recomputed', () => {
    db.exec(EDIT);
    rehash(3, 3);
    expect(verify(db)).toMatchObject({ problem: 'altered', seq: 3 });
  });

  it('still shows a cut-off end after more records were added', async () => {
    db.exec('DELETE FROM records WHERE seq = 5');
    await appendMany(1);
    expect(verify(db)).toMatchObject({ problem: 'missing', seq: 5 });
  });

  it('shows a rewritten chain only against a head that was kept elsewhere', async () => {
    const { head } = await pc.json('audit', 'verify');
    await appendMany(2);
    expect((await pc.cli('audit', 'verify', '--anchor', head)).stdout).toContain('It matches the anchor');
    db.exec(EDIT);
    rehash(3, 7);
    expect((await pc.cli('audit', 'verify')).code).toBe(0);
    expect(await pc.cli('audit', 'verify', '--anchor', head)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('does not match'),
    });
    expect((await pc.cli('audit', 'verify', '--anchor', 'abc')).stderr).toContain('must be a head');
  });

  it('accepts any text that a caller can send', async () => {
    await ledger.append(entry('a\0b\ud800', { args: { '\udfff': '\n\u2028' } }));
    expect(verify(db).ok).toBe(true);
  });
});

describe('retention', () => {
  const later = (days) => vi.setSystemTime(Date.now() + days * 86_400_000);

  it('removes nothing young, however many records follow', async () => {
    await appendMany(5000);
    ledger.prune(30);
    expect(verify(db)).toMatchObject({ ok: true, records: 5005, prunedThrough: 0 });
  });

  it('removes nothing when the clock has just jumped ahead', async () => {
    later(3650);
    await appendMany(2);
    later(7);
    ledger.prune(365);
    expect(verify(db)).toMatchObject({ ok: true, records: 7, prunedThrough: 0 });
  });

  it('is no cover for removing recent records', async () => {
    const { head } = verify(db);
    await ledger.append({ ...entry('prune'), kind: 'gateway', args: { through: head.seq, hash: head.hash } });
    db.exec('DELETE FROM records WHERE seq <= 5');
    expect(verify(db, head).message).toContain('removed before it was old');
  });

  it('removes old records and keeps the rest verifiable', async () => {
    const old = { seq: 2, hash: db.prepare('SELECT hash FROM records WHERE seq = 2').get().hash };
    later(16);
    await appendMany(2);
    later(15);
    const { head } = verify(db);
    ledger.prune(30);
    expect(verify(db, head)).toMatchObject({ ok: true, records: 4, prunedThrough: 4 });
    expect(verify(db, old).message).toContain('removed as too old');
    db.exec('DELETE FROM records WHERE seq = 6');
    expect(verify(db)).toMatchObject({ problem: 'missing', seq: 6 });
  });
});

describe('homeport audit', () => {
  it('filters by connector, tool, outcome and time', async () => {
    await ledger.append(entry('read_file', { caller: 'c2', callerName: 'Claude', outcome: 'refused' }));
    for (const flags of [
      ['--connector', 'c2'],
      ['--connector', 'Claude'],
      ['--tool', 'read_file'],
      ['--outcome', 'refused'],
      ['-n', '1'],
    ]) {
      expect((await pc.json('audit', '--since', '1h', ...flags)).seq).toBe(6);
    }
    expect((await pc.cli('audit', '--until', '2020-01-31')).stdout).toBe('No record matches.\n');
    expect((await pc.cli('audit', '--since', '01/02/2027')).stderr).toContain('such as 2027-01-31');
  });

  it('follows new records', async () => {
    let output = '';
    spawnChild(process.execPath, [BIN, 'audit', '--follow', '-n', '1'], { env: pc.env }).stdout.on(
      'data',
      (chunk) => (output += chunk),
    );
    await until(() => output.includes('tool_5'));
    await ledger.append(entry('later'));
    await until(() => output.includes('later'));
    expect(output.trim().split('\n')).toHaveLength(2);
  });

  it("keeps a caller's text as text in a terminal and a spreadsheet", async () => {
    await ledger.append(entry('=cmd|"x"', { callerName: '@evil\x1b[2J\u202e', detail: 'two\nlines\x9b' }));
    const [shown, csv] = [
      (await pc.cli('audit')).stdout,
      (await pc.cli('audit', 'export', '--format', 'csv')).stdout,
    ];
    expect(shown + csv).not.toMatch(/[\x1b\x9b\u202e]|two\n/);
    expect(csv.split('\r\n')).toHaveLength(8);
    expect(csv).toContain(`"'@evil\\u001b[2J\\u202e","'=cmd|""x"""`);
    expect((await pc.audit()).at(-1).detail).toBe('two\nlines\x9b');
  });
});

it('has the record of every answered call after a kill, and none of the contents', async () => {
  const live = await startHomeport();
  live.write('a.txt', 'the contents');
  let answered = 0;
  const calls = Array.from({ length: 8 }, async () => {
    for (let n = 0; n < 200; n++)
      if (await callTool(live.url, live.token, 'read_file', { path: 'a.txt' })) answered++;
  });
  const ended = Promise.allSettled(calls);
  await until(() => answered > 50);
  await live.stop('SIGKILL');
  await ended;
  const stored = new DatabaseSync(join(live.state, 'audit.db'));
  expect(verify(stored).ok).toBe(true);
  stored.close();
  const records = await live.audit('--tool', 'read_file');
  expect(records.length).toBeGreaterThanOrEqual(answered);
  expect(JSON.stringify(records)).not.toContain('the contents');
});
