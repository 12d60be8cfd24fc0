import { afterAll, beforeAll, expect, test } from 'vitest';
import { CLOSED, PASSKEY_HEADER, ROUTES } from '../../../connector/console/protocol.ts';
import { startWithControl } from '../../support/approvals.js';
import { Device, finishPairing, pairDevice } from '../../support/device.js';
import { startPushService } from '../../support/push-service.js';

let pc, phone, push;

beforeAll(async () => {
  push = await startPushService();
  pc = await startWithControl({
    scopes: ['pc.observe', 'pc.control', 'pc.notify'],
    config: { name: 'studio', console: { pushOrigins: [push.origin] } },
  });
  phone = await pairDevice(pc, { push });
});
afterAll(() => push.close());

const answerOf = async (response) => ({ status: response.status, ...(await response.json()) });
const send = async (request, device = phone) => answerOf(await device.send(...request));
const waiting = async () => (await phone.data('list_approvals')).map(({ id }) => id);

test('a held command is pushed, approved by passkey, run, and recorded under the device', async () => {
  const events = await phone.listen();
  const request = await pc.ask('run_command', { command: 'echo approved-$((6 * 7))' });
  await events.heard('approvals');
  const { message, headers } = await push.saying(request.id);
  expect(message).toMatchObject({ title: 'studio: approval', link: `/approvals/${request.id}` });
  expect(headers.urgency).toBe('high');

  await phone.data('approve', { id: request.id });
  expect(phone.passkey.uses).toBe(1);
  expect((await request.outcome()).text).toContain('approved-42');
  const [{ decision }] = await phone.data('list_decided_approvals');
  expect(decision).toMatchObject({ verdict: 'approved', by: 'Test phone', job: { state: 'done' } });
  expect(decision.job.text).toContain('approved-42');
  const { records } = await phone.data('query_audit', { action: 'approve', outcome: 'ok' });
  expect(records).toMatchObject([{ caller: phone.id, callerName: 'Test phone', args: { id: request.id } }]);
  events.socket.close();
});

test('a passkey answer is good for one approval, and rejecting needs none', async () => {
  const [first, second] = [
    await pc.ask('run_command', { command: 'echo one' }),
    await pc.ask('run_command', { command: 'echo two' }),
  ];
  const { error, options } = await send(await phone.signed('approve', { id: first.id }));
  expect(error).toBe('passkey');
  const answer = {
    [PASSKEY_HEADER]: Buffer.from(JSON.stringify(phone.passkey.get(options))).toString('base64url'),
  };
  expect(await send(await phone.signed('approve', { id: second.id }, answer))).toMatchObject({
    status: 403,
    error: 'refused',
  });
  expect(await waiting()).toEqual([first.id, second.id]);

  const { uses } = phone.passkey;
  for (const { id } of [first, second]) await phone.data('reject', { id });
  expect([phone.passkey.uses, await waiting()]).toEqual([uses, []]);
});

test('a request cannot be replayed, or its signature moved to another tool or body', async () => {
  const request = await phone.signed('list_folders');
  expect((await send(request)).status).toBe(200);
  expect(await send(request)).toMatchObject({ status: 401, message: 'This request was made before.' });
  const [path, init] = await phone.signed('query_audit', { action: 'pause' });
  expect((await send([`${ROUTES.call}pause`, init])).status).toBe(401);
  expect((await send([path, { ...init, body: '{"action":"resume"}' }])).status).toBe(401);
});

test.each([
  ['the mark of Funnel', { 'tailscale-funnel-request': '?1' }],
  ['another Host', { host: 'rebound.example:7778' }],
  ['another Origin', { origin: 'http://localhost:1' }],
])('refuses even a signed request with %s', async (_, headers) => {
  expect((await send(await phone.signed('list_folders', {}, headers))).status).toBe(403);
  expect((await phone.send('/', { headers })).status).toBe(403);
});

test('a revoked device loses its socket, its calls and its pushes at once', async () => {
  const { url, code } = await phone.data('create_device_code');
  const lost = await finishPairing(new Device(url), code, { name: 'Lost phone', push });
  await push.saying('Lost phone');
  const events = await lost.listen();
  await phone.data('revoke_device', { id: lost.id });
  expect(await events.closed).toBe(CLOSED.unpaired);
  expect(await send(await lost.signed('list_folders'), lost)).toMatchObject({
    status: 401,
    error: 'unpaired',
  });
  expect((await pc.call('notify_user', { message: 'After' })).text).toContain('Pushed to 1 device.');
  expect(push.received.map(({ endpoint }) => endpoint)).not.toContain(lost.subscription.endpoint);
});

test('a connector is capped at important, and its push is redacted', async () => {
  const secret = ['ghp', 'a1B2c3D4'.repeat(4) + 'e5F6'].join('_');
  const { text } = await pc.call('notify_user', {
    message: `Deploy failed with ${secret}`,
    severity: 'critical',
  });
  expect(text).toMatchInlineSnapshot(`
    "Pushed to 1 device. Stored in the owner's Homeport app.
    It went as important, the most that a chat can send."
  `);
  const { message, headers } = await push.saying('Deploy failed');
  expect(message).toMatchObject({ severity: 'important', body: 'Deploy failed with [redacted]' });
  expect([headers.urgency, push.faults]).toEqual(['normal', []]);
});

test("the digest shows a connector its own approvals, and the owner everyone's", async () => {
  const other = await pc.connect(['pc.observe', 'pc.control'], 'other');
  const [own, others] = [
    await pc.ask('run_command', { command: 'echo own' }),
    await pc.ask('run_command', { command: 'echo others' }, other),
  ];
  const [{ text }, { items }] = await Promise.all([pc.call('get_digest'), phone.data('get_digest')]);
  expect(text.replace(own.id, 'ID').split('\n').slice(1, 3)).toMatchInlineSnapshot(`
    [
      "Waiting for the owner:",
      "- Approval ID, 10 min left, from test: Run in ~ with bash, for up to 10 min",
    ]
  `);
  expect(text).toMatch(/^studio: 1 waiting for the owner, /);
  expect(text).not.toContain('Notifications');
  expect(items.slice(0, 2).map(({ link }) => link)).toEqual(
    [own, others].map(({ id }) => `/approvals/${id}`),
  );
});
