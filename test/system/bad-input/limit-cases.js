// For each setting under `limits`: what stays just below it goes through, and what is far above is stopped.
// Each is tried at its default, unless `at` lowers a wait or a count of processes.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import sharp from 'sharp';
import { expect } from 'vitest';
import { ClaudeTranscript } from '../../support/agents/transcripts.js';
import { Device, finishPairing } from '../../support/device.js';
import { until } from '../../support/homeport.js';
import { range } from '../../connector/tools/training/logs.js';

const text = async (reply) => (await reply).text;
const jobOf = async (reply) => ({ id: /^job (\w+)/.exec(await text(reply))[1] });
const ask = (me, index) => me.call('run_command', { command: `echo ${index}` });
const safe = (me, command) => me.call('run_safe_command', { command });
const watch = (me, index) =>
  me.call('create_status_watch', { type: 'schedule', cron: '0 0 1 1 *', name: `w${index}` });
const start = (me, index) =>
  me.call('start_agent_session', { agent: 'claude', cwd: '~/shop', message: `HANG ${index}` });
const closedSession = (pc, usage) =>
  new ClaudeTranscript(pc.home, { cwd: join(pc.home, 'shop') }).turn('Go', 'Done.', { usage }).save().id;
const timesSent = (pc, word) => readFileSync(join(pc.home, 'claude.log'), 'utf8').split(word).length - 1;
const FOR_EVER = 'awk "BEGIN { while (1) for (i = 0; i < 1e6; i++) x = sin(i) }"; sleep 9999';

/** Makes `count` calls that go through, and then some that are refused in the setting's name. */
async function fills(count, name, call) {
  for (const index of range(1, count)) expect(await call(index)).toMatchObject({ isError: false });
  for (const index of range(1, 20)) expect(await text(call(count + index))).toContain(name);
}

/** A server that refuses a body may hang up before all of it is sent. */
async function takesNoMoreThan(limit, url, json, headers) {
  const outcome = (bytes) =>
    new Promise((resolve) => {
      request(url, {
        method: 'POST',
        agent: false,
        headers: { 'content-type': 'application/json', ...headers },
      })
        .on('response', (reply) => resolve(reply.resume().statusCode))
        .on('error', () => resolve(413))
        .end(JSON.stringify(json).padEnd(bytes));
    });
  expect(await outcome(limit)).toBeLessThan(300);
  expect([await outcome(limit + 1), await outcome(limit * 30)]).toEqual([413, 413]);
}

async function fitsIn(limit, pc, me, args) {
  const read = (bytes) =>
    text(me.call('read_file', { path: pc.write('long.txt', '1234567 9\n'.repeat(bytes / 10)), ...args }));
  expect((await read(limit - 1000)).match(/1234567 9/g)).toHaveLength(limit / 10 - 100);
  expect(Buffer.byteLength(await read(limit * 1000))).toBeLessThanOrEqual(limit);
}

async function wakesStopAt(limit, pc, create) {
  const word = randomBytes(6).toString('hex');
  const id = closedSession(pc);
  const { text: made } = await create({ type: 'schedule', cron: '* * * * * *', message: word, wake: id }, id);
  await until(() => timesSent(pc, word) >= limit, 60_000);
  await sleep(6000);
  expect(timesSent(pc, word)).toBe(limit);
  await pc.owner('remove_status_watch', { id: /^Watch (\w+)/.exec(made)[1] });
}

/** It needs a display, so the case is with the desktop's tests. */
const onADesktop = ({ name }) =>
  expect(readFileSync(new URL('../desktop/lease.test.js', import.meta.url), 'utf8')).toContain(`{ ${name}: `);

const at = (limits, attempt) => Object.assign(attempt, { limits });

export const LIMIT_CASES = {
  requestBytes: ({ pc, me, limit }) =>
    takesNoMoreThan(
      limit,
      pc.url,
      { jsonrpc: '2.0', id: 1, method: 'ping' },
      { authorization: `Bearer ${me.token}`, accept: 'application/json, text/event-stream' },
    ),
  async otherRequestBytes({ pc, limit }) {
    const { registration_endpoint: url } = await (
      await fetch(`${pc.origin}/.well-known/oauth-authorization-server`)
    ).json();
    const client = { redirect_uris: ['http://127.0.0.1:9/back'], token_endpoint_auth_method: 'none' };
    await takesNoMoreThan(limit, pc.origin + new URL(url).pathname, client);
  },
  async consoleRequestBytes({ pc, limit }) {
    const { url, code } = (await pc.owner('create_device_code', { local: true })).data;
    const phone = await finishPairing(new Device(url, { port: new URL(pc.consoleUrl).port }), code);
    const send = (bytes) => phone.call('set_setting', { key: 'name', value: 'a'.repeat(bytes) });
    expect(await text(send(limit - 100))).toContain('Not saved');
    await expect(send(limit * 4)).rejects.toThrow('32 MB');
  },
  resultBytes: ({ pc, me, limit }) => fitsIn(limit, pc, me),
  async maxResultBytes({ pc, me, limit, name }) {
    await fitsIn(limit, pc, me, { maxBytes: limit });
    expect(await text(me.call('read_file', { path: 'long.txt', maxBytes: 1e15 }))).toContain(name);
  },
  async imageCharacters({ pc, me, limit }) {
    const shown = async (side) => {
      const raw = { width: side, height: side, channels: 3 };
      const image = await sharp(randomBytes(side * side * 3), { raw })
        .png()
        .toBuffer();
      const { content } = await me.call('read_file', { path: pc.write('noise.png', image) });
      return [content[1].data, image.toString('base64')];
    };
    const [small, original] = await shown(Math.floor(Math.sqrt(limit / 4)) - 2);
    expect(small).toBe(original);
    expect((await shown(2500))[0].length).toBeLessThanOrEqual(limit);
  },
  answerSeconds: at({ answerSeconds: 3 }, async ({ me }) => {
    expect(await text(me.call('list_directory', { path: '~' }))).not.toMatch(/^job/);
    expect(await text(safe(me, FOR_EVER))).toMatch(/^job \w+: run_safe_command is still running/);
  }),
  jobSeconds: at({ answerSeconds: 1, jobSeconds: 2 }, async ({ me, name }) => {
    expect(await text(me.call('run_command', { command: 'echo', timeoutSeconds: 2 }))).toContain(
      'waits for approval',
    );
    expect(await text(me.call('run_command', { command: 'echo', timeoutSeconds: 1e9 }))).toContain(name);
    const job = await jobOf(safe(me, FOR_EVER));
    await until(async () => (await text(me.call('get_job', job))).includes(name));
  }),
  approvalSeconds: at({ approvalSeconds: 2 }, async ({ me, name }) => {
    expect(await text(me.call('get_job', await jobOf(ask(me, 1))))).toContain(name);
  }),
  questionSeconds: at({ questionSeconds: 2 }, async ({ pc }) => {
    const asked = pc.agent('request_user_approval', { question: 'Go on?' });
    await until(async () => (await pc.owner('list_approvals')).data.length);
    expect(await text(asked)).toContain('did not answer in time');
  }),
  approvalsWaiting: ({ me, limit, name }) => fills(limit, name, (index) => ask(me, index)),
  approvalsPerHour: ({ pc, me, limit, name }) =>
    fills(limit, name, (index) => ask(me, index).finally(() => pc.rejectAll())),
  notificationsPerTenMinutes: ({ me, limit, name }) =>
    fills(limit, name, (index) => me.call('notify_user', { message: `News ${index}` })),
  callsPerMinute: at({ callsPerMinute: 100 }, ({ me, limit, name }) =>
    fills(limit, name, () => me.call('list_status_watches')),
  ),
  callsAtOnce: at({ approvalsWaiting: 100, approvalsPerHour: 100 }, ({ me, limit, name }) =>
    fills(limit, name, (index) => ask(me, index)),
  ),
  safeCommandSeconds: at({ safeCommandSeconds: 6 }, async ({ me, name }) => {
    expect(await text(safe(me, 'sleep 1; echo done'))).toContain('\ndone');
    expect(await text(safe(me, FOR_EVER))).toContain(name);
  }),
  async safeMemoryMb({ me, name }) {
    const hold = (megabytes) =>
      safe(me, `jq -n '[range(${megabytes}) | tostring * 1000000 | ascii_upcase] | length'`);
    expect(await text(hold(9))).toContain('\n9');
    expect(await text(hold(5000))).toContain(name);
  },
  async safeFileBytes({ pc, me, limit }) {
    const [fits, tooLarge] = [1, 20].map((times) =>
      pc.write(`${times}.txt`, `${'é '.repeat(21)}\n`.repeat((limit * times) / 64)),
    );
    for (const command of ['cat', 'sort', 'awk 1', 'sed s/a/b/']) {
      expect(await text(safe(me, `${command} ${fits} | wc -l`)), command).toContain(`\n${limit / 64}`);
      expect(await text(safe(me, `${command} ${tooLarge} | wc -l`)), command).toMatch(
        /safeFileBytes|size limit/,
      );
    }
  },
  watches: at({ watches: 300, watchesPerConnector: 10_000 }, ({ me, limit, name }) =>
    fills(limit, `${name})`, (index) => watch(me, index)),
  ),
  watchesPerConnector: ({ me, limit, name }) => fills(limit, name, (index) => watch(me, index)),
  wakesPerHour: at({ wakesPerHour: 2 }, ({ pc, me, limit }) =>
    wakesStopAt(limit, pc, (args) => me.call('create_status_watch', args)),
  ),
  wakesInARow: at({ wakesInARow: 2 }, ({ pc, limit }) =>
    wakesStopAt(limit, pc, (args, id) => pc.agent('create_status_watch', args, id)),
  ),
  async agentTurns({ pc, me, limit }) {
    for (const index of range(1, limit * 5)) await start(me, index);
    expect((await pc.processes()).filter((line) => /^\S+ \S+bin\/claude /.test(line))).toHaveLength(limit);
  },
  agentQueue: at({ agentTurns: 1 }, ({ me, limit, name }) =>
    fills(1 + limit, name, (index) => start(me, index)),
  ),
  agentTurnSeconds: at({ agentTurnSeconds: 3 }, async ({ pc, me }) => {
    const runs = async () => (await pc.processes()).some((line) => line.includes('bin/claude'));
    await start(me, 1);
    expect(await runs()).toBe(true);
    await until(async () => !(await runs()), 30_000);
  }),
  async coldContextTokens({ pc, me, limit }) {
    const empty = { input_tokens: 0, cache_creation_input_tokens: 0, output_tokens: 0 };
    const send = (tokens) =>
      me.call('send_agent_message', {
        id: closedSession(pc, { ...empty, cache_read_input_tokens: tokens }),
        message: 'Go on',
      });
    expect(await text(send(limit - 1))).toContain('Resumed');
    expect(await text(send(limit * 1000))).toContain('confirm: true');
  },
  desktopIdleSeconds: onADesktop,
  takeoverSeconds: onADesktop,
  presenceSeconds: at({ presenceSeconds: 3 }, async ({ pc }) => {
    const isAtPc = async () => (await pc.owner('get_presence')).data.atPc;
    await pc.owner('set_setting', { key: 'presence' });
    await pc.agent('note_typed_prompt', {});
    expect(await isAtPc()).toBe(true);
    await until(async () => !(await isAtPc()));
  }),
};
