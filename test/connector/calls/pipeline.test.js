import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import * as z from 'zod';
import { OWNER } from '../../../connector/calls/caller.ts';
import { Pipeline } from '../../../connector/calls/pipeline.ts';
import { text } from '../../../connector/calls/result.ts';
import { defineTool } from '../../../connector/calls/tool.ts';
import { buildParts } from '../../../connector/parts.ts';
import { currentAccount, makeStateFolder } from '../../../connector/state/state-folder.ts';
import { latest } from '../../../audit/query.ts';
import { Homeport } from '../../support/homeport.js';

const SECRET = `ghp_${'a1B2'.repeat(9)}`;
let pc, parts, pipeline, audit, me, started;

/** The real pipeline on a real state folder, with tools whose timing the test controls. */
beforeEach(() => {
  pc = new Homeport({ config: { limits: { callsAtOnce: 2, callsPerMinute: 20 } } });
  makeStateFolder(pc.state);
  parts = buildParts(currentAccount(pc.env, pc.home));
  audit = new DatabaseSync(join(pc.state, 'audit.db'));
  started = [];
  const tool = (name, effect, run, more) =>
    defineTool({
      name,
      scope: 'pc.observe',
      effect,
      description: name,
      input: { say: z.string().optional() },
      run,
      ...more,
    });
  pipeline = new Pipeline(parts, [
    ...parts.pipeline.tools.filter(({ scope }) => scope === 'owner'),
    tool('echo', 'reads', ({ say }) => ({ text: say, data: 'for the owner' })),
    tool('slow', 'reads', (_args, { signal }) => new Promise((finish) => started.push({ finish, signal }))),
    tool('act', 'acts', () => text(`${started.push(records().at(-1))} done`), { recordedByLength: ['say'] }),
    tool('crash', 'reads', () => Promise.reject(new Error(`inner detail ${SECRET}`))),
  ]);
  me = connect();
  onTestFinished(async () => {
    await pipeline.close(0);
    audit.close();
    parts.close();
  });
});

function connect() {
  const { id } = parts.connectors.issueToken('chat', ['pc.observe']);
  return {
    id,
    call: (name, args = {}) => pipeline.call({ kind: 'connector', id, name: 'chat' }, name, args),
  };
}
const asOwner = (name, args = {}) => pipeline.call(OWNER, name, args);
const records = () => latest(audit, {}, 100);
async function startJob() {
  parts.settings.set('limits.answerSeconds', 0.05);
  return /^job (\w+)/.exec((await me.call('slow')).text)[1];
}
const breakLedger = () =>
  audit.exec("CREATE TRIGGER full BEFORE INSERT ON records BEGIN SELECT raise(ABORT, 'disk full'); END");

describe('a call', () => {
  it('is recorded with who, what, redacted arguments, outcome, duration and size', async () => {
    expect(await me.call('echo', { say: `use ${SECRET}` })).toEqual({
      text: 'use [redacted]',
      isError: false,
    });
    expect(records()).toMatchObject([
      {
        kind: 'call',
        caller: me.id,
        callerName: 'chat',
        action: 'echo',
        args: { say: 'use [redacted]' },
        outcome: 'ok',
        ms: expect.any(Number),
        bytes: 14,
      },
    ]);
  });

  it('is recorded before it acts, with marked arguments by length alone', async () => {
    await me.call('act', { say: 'typed text' });
    expect(started).toMatchObject([{ outcome: 'started', args: { say: { length: 10 } } }]);
    expect(records().at(-1)).toMatchObject({ outcome: 'ok', follows: started[0].seq });
  });

  it('is redacted before it is cut, even through colour codes', async () => {
    for (let at = 23_660; at < 23_710; at += 4) {
      const reply = await me.call('echo', {
        say: `${'.'.repeat(at)} ${SECRET.replace('_', '_\x1b[0m')} ${'.'.repeat(2000)}`,
      });
      expect(reply.text).not.toContain('ghp_');
      expect(reply.text).toMatch(/\[Cut: [\d,]+ more bytes left out/);
      expect(reply.text.length).toBeLessThanOrEqual(24_000);
    }
  });

  it('names a bad or unknown argument, and takes null as left out', async () => {
    expect((await me.call('echo', { say: 5 })).text).toMatch(/echo takes: say\. say: .*expected string/);
    expect((await me.call('echo', { password: 'hunter2' })).text).toContain('Unrecognized key: "password"');
    expect(records().at(-1)).toMatchObject({ outcome: 'refused', args: { password: { length: 7 } } });
    expect((await me.call('act', { say: null })).isError).toBe(false);
  });

  it('gives the model an id for an unexpected error, and the log the redacted detail', async () => {
    const reply = await me.call('crash');
    expect(reply.text).not.toContain('inner detail');
    const log = readFileSync(join(pc.state, 'gateway.log'), 'utf8');
    expect(log).toContain(/id (\w+)/.exec(reply.text)[1]);
    expect(log).toContain('inner detail [redacted]');
    expect(records().at(-1).outcome).toBe('error');
  });

  it("finds none of the owner's tools, exactly as if they did not exist", async () => {
    for (const { name } of [
      ...pipeline.tools.filter(({ scope }) => scope === 'owner'),
      { name: 'nothing' },
    ]) {
      expect(await connect().call(name)).toEqual({ isError: true, text: `There is no tool named ${name}.` });
    }
  });

  it('is refused with the remedy once its scope is gone', async () => {
    await asOwner('deny_scope', { id: me.id, scope: 'pc.observe' });
    expect((await me.call('echo')).text).toContain(`homeport connectors allow ${me.id} pc.observe`);
    expect((await asOwner('allow_scope', { id: me.id, scope: 'pc.observe' })).text).toContain(
      'Refresh the connector',
    );
    expect((await me.call('echo', { say: 'back' })).text).toBe('back');
  });

  it('does not act when access ends while its intent is being written', async () => {
    const reply = me.call('act');
    parts.connectors.revoke(me.id);
    expect((await reply).text).toContain('revoked');
    expect(started).toEqual([]);
  });
});

describe('with a ledger that cannot be written', () => {
  it('returns no result and does nothing, until it can be again', async () => {
    breakLedger();
    expect(await me.call('echo', { say: 'private' })).toMatchObject({
      isError: true,
      text: expect.stringContaining('cannot be written'),
    });
    expect((await me.call('act')).text).toContain('nothing was done');
    expect(started).toEqual([]);
    audit.exec('DROP TRIGGER full');
    expect((await me.call('echo', { say: 'again' })).text).toBe('again');
  });

  it('still pauses and revokes', async () => {
    breakLedger();
    expect((await asOwner('pause')).isError).toBe(false);
    expect((await asOwner('revoke_connector', { id: me.id })).isError).toBe(false);
    expect((await asOwner('resume')).isError).toBe(true);
    expect([parts.connectors.paused, parts.connectors.list()]).toEqual([true, []]);
  });
});

describe('a job', () => {
  it('holds the result of work that outlasts the deadline', async () => {
    const id = await startJob();
    expect((await me.call('get_job', { id })).text).toMatch(/^job \w+: slow is still running/);
    started[0].finish(text(`late ${SECRET}`));
    expect((await me.call('get_job', { id })).text).toBe('late [redacted]');
    const [became, ended] = records().filter(({ action }) => action === 'slow');
    expect([became.outcome, ended.outcome, ended.follows]).toEqual(['job', 'ok', became.seq]);
  });

  it('can be cancelled by its own connector, and is unknown to another', async () => {
    const id = await startJob();
    expect((await connect().call('get_job', { id, cancel: true })).text).toContain('no such job');
    expect(started[0].signal.aborted).toBe(false);
    expect(await me.call('get_job', { id, cancel: true })).toMatchObject({
      isError: false,
      text: `job ${id} was cancelled.`,
    });
    expect(started[0].signal.aborted).toBe(true);
  });

  it('keeps its result from a connector that has lost the scope', async () => {
    const id = await startJob();
    started[0].finish(text('late'));
    await asOwner('deny_scope', { id: me.id, scope: 'pc.observe' });
    expect((await me.call('get_job', { id })).text).toContain('needs the pc.observe scope');
  });

  it('is ended at its time limit', async () => {
    parts.settings.set('limits.jobSeconds', 1);
    const id = await startJob();
    parts.settings.set('limits.answerSeconds', 5);
    expect((await me.call('get_job', { id })).text).toContain('limits.jobSeconds');
  });
});

it.each([
  ['revoke_connector', 'revoked'],
  ['deny_scope', 'scope away'],
  ['pause', 'paused'],
])('%s ends jobs and calls in flight', async (name, cause) => {
  await startJob();
  parts.settings.set('limits.answerSeconds', 30);
  const inFlight = me.call('slow');
  await asOwner(
    name,
    { revoke_connector: { id: me.id }, deny_scope: { id: me.id, scope: 'pc.observe' } }[name],
  );
  expect(await inFlight).toMatchObject({ isError: true, text: expect.stringContaining(cause) });
  expect(started.map(({ signal }) => signal.aborted)).toEqual([true, true]);
});

describe('rates', () => {
  it('limit running work by connector, and a cancelled job frees its place', async () => {
    const [id] = [await startJob(), await startJob()];
    expect((await me.call('echo', { say: 'x' })).text).toContain('limits.callsAtOnce');
    expect((await connect().call('echo', { say: 'x' })).isError).toBe(false);
    await me.call('get_job', { id, cancel: true });
    expect((await me.call('echo', { say: 'x' })).isError).toBe(false);
  });

  it('limit calls a minute, and count the excess in one record', async () => {
    const replies = [];
    for (let n = 0; n < 50; n++) replies.push(await me.call('echo', { say: 'x' }));
    expect(replies.filter(({ isError }) => !isError)).toHaveLength(20);
    expect(replies.at(-1).text).toMatch(/limits\.callsPerMinute.*Try again in \d+ s/);
    await parts.tally.flush();
    expect(records()).toHaveLength(22);
    expect(records().at(-1).args).toEqual({ [`calls over the limit by ${me.id}`]: 29 });
  });
});
