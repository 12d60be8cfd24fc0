// The console listener over HTTP, with a device that needs no browser.
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { CLOSED, PASSKEY_HEADER, ROUTES } from '../../../connector/console/protocol.ts';
import { startWithControl } from '../../support/approvals.js';
import { Device, finishPairing, pairDevice, restart } from '../../support/device.js';
import { until } from '../../support/homeport.js';
import { startInProcess } from '../../support/in-process.js';
import { Passkey } from '../../support/passkey.js';

let pc, phone;

beforeAll(async () => {
  pc = await startWithControl({ config: { limits: { consoleRequestBytes: 2 ** 21, approvalsWaiting: 20 } } });
  phone = await pairDevice(pc);
});

const send = async (request, device = phone) => {
  const response = await device.send(...request);
  return { status: response.status, ...(await response.json()) };
};
const answering = (passkey, options) => ({
  [PASSKEY_HEADER]: Buffer.from(JSON.stringify(passkey.get(options))).toString('base64url'),
});

test('sends a strict policy and no cookie, and leads 127.0.0.1 to localhost', async () => {
  const { headers } = await phone.send(ROUTES.hello);
  expect(headers.get('content-security-policy')).toMatch(
    /^default-src 'none';script-src 'self';style-src 'self';/,
  );
  expect(headers.get('content-security-policy')).not.toMatch(/unsafe|https?:|\*/);
  expect([headers.get('set-cookie'), headers.get('access-control-allow-origin')]).toEqual([null, null]);
  const moved = await phone.send('/', { headers: { host: `127.0.0.1:${phone.port}` } });
  expect(moved.headers.get('location')).toBe(phone.headers.origin);
  for (const path of ['/../homeport.js', '/%2e%2e/homeport.js', '/api/nothing'])
    expect((await phone.send(path)).status).toBe(404);
  expect((await fetch(pc.origin + ROUTES.hello)).status).toBe(404);
});

test('serves the app compressed, and only once to a browser that has it', async () => {
  const { headers } = await phone.send('/', { headers: { 'accept-encoding': 'gzip' } });
  expect([headers.get('content-type'), headers.get('content-encoding')]).toEqual([
    'text/html; charset=utf-8',
    'gzip',
  ]);
  expect((await phone.send('/', { headers: { 'if-none-match': headers.get('etag') } })).status).toBe(304);
  expect(await (await phone.send('/')).text()).toMatch(/^<!doctype html>/i);
});

test('a code pairs one device, as it is typed, and a code for a connector pairs none', async () => {
  const { url, code, link } = await pc.json('console', '--local');
  expect(link).toBe(`${url}/#/pair/${code}`);
  await expect(finishPairing(new Device(url), (await pc.json('pair')).code)).rejects.toThrow(
    'That code is wrong',
  );
  const unlocked = new Device(url);
  unlocked.passkey.verifies = false;
  await expect(finishPairing(unlocked, code)).rejects.toThrow('fingerprint, face or PIN');

  const typed = ` ${code.toLowerCase().replaceAll('-', ' ')} `;
  const tries = await Promise.allSettled(
    [1, 2].map(() => finishPairing(new Device(url), typed, { name: 'Tablet\u001b[2J' })),
  );
  expect(tries.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  expect((await pc.cli('devices')).stdout).toContain('Tablet\\u001b[2J (on this PC)');
  expect(JSON.stringify(await pc.audit())).not.toContain(code.slice(0, 4).toLowerCase() + ' ');
});

test('a code that a device made is void once that device is revoked', async () => {
  const lost = await pairDevice(pc);
  const { url, code } = await lost.data('create_device_code');
  expect((await lost.call('revoke_device', { id: lost.id })).text).toContain('is revoked');
  await expect(finishPairing(new Device(url), code)).rejects.toThrow('That code is wrong');
});

test('so is a code for a connector', async () => {
  const pc = await startInProcess();
  onTestFinished(() => pc.stop());
  const lost = await pairDevice(pc);
  const { code } = await lost.data('create_pairing_code');
  await lost.data('revoke_device', { id: lost.id });
  expect(pc.gateway.parts.codes.isValid(code)).toBe(false);
});

test.each([
  ['resume', {}],
  ['create_pairing_code', {}],
  ['create_device_code', {}],
  ['create_token', { name: 'x', scopes: ['pc.control'] }],
  ['allow_scope', { id: 'x', scope: 'pc.desktop' }],
  ['add_folder', { path: '/' }],
  ['set_setting', { key: 'name', value: 'x' }],
  ['run_command', { command: 'echo hi' }],
  ['write_file', { path: 'x', content: '' }],
  ['stop_gateway', {}],
  ['get_settings', {}],
  ['tunnel_status', {}],
  ['replay_call', { seq: 1 }],
])('%s needs the passkey', async (tool, args) => {
  expect(await send(await phone.signed(tool, args))).toMatchObject({ status: 403, error: 'passkey' });
});

test('a call that a device replays is recorded under that device', async () => {
  await pc.call('get_gpu_status');
  const latest = async () => (await phone.data('query_audit', { action: 'get_gpu_status' })).records[0];
  await phone.data('replay_call', { seq: (await latest()).seq, asOwner: true });
  expect(await latest()).toMatchObject({ caller: phone.id });
});

test('pausing needs no passkey', async () => {
  expect(await send(await phone.signed('pause'))).toMatchObject({ status: 200, data: { paused: true } });
  await phone.data('resume');
});

test("takes no passkey answer twice, nor one that is not unlocked, another's, or made for another site", async () => {
  const challenge = async () => (await send(await phone.signed('resume'))).options;
  const resume = async (headers) => (await send(await phone.signed('resume', {}, headers))).status;
  const answer = answering(phone.passkey, await challenge());
  expect([await resume(answer), await resume(answer)]).toEqual([200, 403]);

  const like = (differences) => Object.assign(new Passkey(), phone.passkey, differences);
  for (const passkey of [
    like({ verifies: false }),
    like({ keys: new Passkey().keys }),
    like({ origin: `http://localhost:${pc.port}` }),
  ])
    expect(await resume(answering(passkey, await challenge()))).toBe(403);
  expect(await resume({ [PASSKEY_HEADER]: 'nonsense' })).toBe(403);
  const { records } = await phone.data('query_audit', { action: 'resume', outcome: 'refused' });
  expect(records.map(({ caller }) => caller)).toEqual(Array(5).fill(phone.id));
});

test('refuses an id that is signed with another key, and a socket that replays or comes through Funnel', async () => {
  const other = await pairDevice(pc);
  other.client.identity = { ...other.client.identity, id: phone.id };
  await expect(other.call('list_folders')).rejects.toThrow("not this device's");
  expect(await (await other.listen()).closed).toBe(CLOSED.refused);

  const authorization = await phone.client.authorization('GET', ROUTES.events);
  const [first, second] = [await phone.listen(authorization), await phone.listen(authorization)];
  expect([first.ready, second.ready, await second.closed]).toEqual([true, false, CLOSED.refused]);
  first.socket.close();
  other.headers['tailscale-funnel-request'] = '?1';
  await expect(other.listen()).rejects.toThrow('403');
});

test('takes a large body only with a passkey, and only up to the limit', async () => {
  const content = 'line\n'.repeat(150_000);
  const before = phone.sent.length;
  expect((await phone.call('write_file', { path: 'large.txt', content })).text).toMatch(/^Wrote/);
  expect(phone.sent.slice(before).filter(([, { body }]) => body?.length > content.length)).toHaveLength(1);
  await expect(phone.call('write_file', { path: 'x', content: content.repeat(3) })).rejects.toThrow(
    'limit of 2 MB',
  );
  await expect(phone.call('query_audit', { action: content })).rejects.toThrow('limit of 64 KB');
  expect((await send(await phone.signed('query_audit', { action: 'k'.repeat(70_000) }))).status).toBe(413);
});

test("tells of each change, but not of the console's own reading", async () => {
  const events = await phone.listen();
  for (const tool of [
    'query_audit',
    'list_approvals',
    'list_connectors',
    'read_notifications',
    'get_digest',
    'no_such_tool',
  ])
    await phone.call(tool);
  events.socket.ping();
  await new Promise((resolve) => events.socket.once('pong', resolve));
  // The first look at the sessions is news, whenever it comes.
  expect(events.topics.filter((topic) => topic !== 'sessions')).toEqual([]);

  await pc.call('list_directory', { path: '~' });
  await events.heard('audit');
  expect(events.topics).not.toContain('state');
  await pc.cli('connectors', 'allow', pc.id, 'pc.notify');
  await events.heard('state');
  await pc.call('notify_user', { message: 'Done', severity: 'info' });
  await events.heard('notifications');
  events.socket.close();
});

test('keeps how each approval ended', async () => {
  const [slow, cancelled] = [
    await pc.ask('run_command', { command: 'sleep 30' }),
    await pc.ask('run_command', { command: 'echo never' }),
  ];
  const decisions = async () => (await phone.data('list_decided_approvals')).map(({ decision }) => decision);
  await phone.data('approve', { id: slow.id });
  await cancelled.outcome({ cancel: true });
  expect(await decisions()).toMatchObject([
    { verdict: 'withdrawn', by: null, job: null },
    { verdict: 'approved', job: { state: 'running' } },
  ]);
  expect((await pc.call('get_digest')).text).toMatch(/Working:\n- Approved .* still running/);
  await slow.outcome({ cancel: true });
  await until(async () => (await decisions())[1].job.state === 'failed');
});

test("pages and filters the audit log, without the owner's own reads", async () => {
  const all = (await pc.audit('--connector', pc.id)).map(({ seq }) => seq).reverse();
  const paged = [];
  for (let before; before !== null;) {
    const page = await phone.data('query_audit', { caller: pc.id, limit: 3, before });
    paged.push(...page.records.map(({ seq }) => seq));
    before = page.next;
  }
  expect(paged).toEqual(all);
  const actions = async (query) =>
    (await phone.data('query_audit', query)).records.map(({ action }) => action);
  expect(await actions()).not.toContain('query_audit');
  expect(await actions({ ownReads: true })).toContain('query_audit');
  expect(await actions({ until: '2001-01-01T00:00:00+02:00' })).toEqual([]);
});

test('nothing that was signed before a restart counts after it, and the device carries on', async () => {
  const [used, unused] = [await phone.signed('list_folders'), await phone.signed('pause')];
  await phone.send(...used);
  await restart(pc, phone, 'SIGKILL');
  for (const request of [used, unused])
    expect(await send(request)).toMatchObject({ status: 401, error: 'stale' });
  expect(await phone.data('gateway_status')).toMatchObject({ paused: false });
});

test('warns when history before a kept head has changed', async () => {
  const { head, status } = await phone.data('check_audit_chain');
  expect([status, (await phone.data('check_audit_chain', { head })).status]).toEqual(['intact', 'intact']);
  expect((await phone.data('check_audit_chain', { head: { ...head, hash: 'f'.repeat(64) } })).status).toBe(
    'changed',
  );

  const db = new DatabaseSync(join(pc.state, 'audit.db'), { timeout: 5000 });
  db.exec(`UPDATE records SET body = replace(body, '"owner"', '"other"') WHERE seq = 2`);
  db.close();
  expect(await phone.data('check_audit_chain', { head })).toMatchObject({
    status: 'changed',
    message: 'Record 2 was altered.',
  });
});

test('a signature lapses after a minute, and a passkey answer after two', async () => {
  const device = await pairDevice(await startInProcess());
  const { options } = await send(await device.signed('resume'), device);
  const early = await device.signed('list_folders');
  const steady = performance.now.bind(performance);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 121_000 });
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => steady() + 121_000);
  onTestFinished(() => {
    vi.useRealTimers();
    clock.mockRestore();
  });
  expect(await send(early, device)).toMatchObject({ status: 401, error: 'stale' });
  const late = await device.signed('resume', {}, answering(device.passkey, options));
  expect(await send(late, device)).toMatchObject({ status: 403, error: 'refused' });
  expect((await device.call('resume')).text).toMatch(/^Resumed/);
});
