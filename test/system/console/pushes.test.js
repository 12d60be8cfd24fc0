// The notifier's rules, against a push service on loopback.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { startWithControl } from '../../support/approvals.js';
import { pairDevice, restart } from '../../support/device.js';
import { until } from '../../support/homeport.js';
import { startInProcess } from '../../support/in-process.js';
import { startPushService } from '../../support/push-service.js';

const MINUTE = 60_000;
afterEach(() => void vi.useRealTimers());

async function withPhone(start = startWithControl) {
  const push = await startPushService();
  const config = { presence: 'away', console: { pushOrigins: [push.origin] } };
  const pc = await start({ scopes: ['pc.notify', 'pc.control'], config });
  onTestFinished(() => pc.stop().then(push.close));
  return { pc, push, phone: await pairDevice(pc, { push }) };
}

/** The gateway in this process, with a clock that the test moves. */
async function withClock() {
  const { pc, push, phone } = await withPhone(startInProcess);
  const { notifications, courier, settings } = pc.gateway.parts;
  vi.useFakeTimers({ toFake: ['Date'] });
  let reported = 0;
  /** What was pushed since the last look. A push of its own, which comes after the rest, ends the wait. */
  const pushed = async () => {
    for (const round of [1, 2])
      await notifications.send({ severity: 'important', source: 'test', message: `mark ${round}` });
    const news = push.received.slice(reported).filter(({ message }) => !message.body.startsWith('mark'));
    reported = push.received.length;
    return news.map(({ message, headers }) => `${message.body} ${headers.urgency}`).sort();
  };
  const after = (minutes) => {
    vi.setSystemTime(Date.now() + minutes * MINUTE);
    courier.wake();
    return pushed();
  };
  const raise = (problem, message = problem) =>
    notifications.send({ severity: 'critical', source: 'test', problem, message });
  return { pc, push, phone, notifications, settings, pushed, after, raise };
}

test('info stays in the app, important is pushed, and the result says which', async () => {
  const { pc, push, phone } = await withPhone();
  expect((await pc.call('notify_user', { message: 'Quiet', severity: 'info' })).text).toMatchInlineSnapshot(
    `"Stored in the owner's Homeport app. Severity info is never pushed."`,
  );
  const message = '\u{1F680}"\\'.repeat(400);
  expect((await pc.call('notify_user', { message })).text).toMatch(/^Pushed to 1 device/);
  expect(push.received).toHaveLength(1);
  expect(push.received[0].message.title).toContain(`test (${pc.id})`);
  const { notifications, unseen } = await phone.data('read_notifications', { limit: 2 });
  expect([unseen, ...notifications.map((each) => each.message)]).toEqual([3, message, 'Quiet']);

  await phone.data('set_push');
  expect((await pc.call('notify_user', { message: 'Nobody' })).text).toMatchInlineSnapshot(
    `"Stored in the owner's Homeport app. It was not pushed, as no device takes pushes. The owner can pair one: homeport console"`,
  );
  expect((await pc.cli('devices', 'test')).code).toBe(1);
});

test('refuses a connector after ten in ten minutes, also after a restart, but not another or an approval', async () => {
  const { pc, push, phone } = await withPhone();
  for (let n = 0; n < 10; n++)
    expect((await pc.call('notify_user', { message: `n${n}` })).isError).toBe(false);
  await restart(pc, phone);
  expect((await pc.call('notify_user', { message: 'More' })).text).toMatchInlineSnapshot(
    `"This connector has sent 10 notifications in ten minutes (limits.notificationsPerTenMinutes), so this one was not sent. Try again in 10 min."`,
  );
  expect((await (await pc.connect(['pc.notify'])).call('notify_user', { message: 'Other' })).isError).toBe(
    false,
  );
  await push.saying((await pc.ask('run_command', { command: 'echo hi' })).id);
  expect(push.received).toHaveLength(12);
});

test('retries a failing service, as late as it asks, and gives up on what it will never take', async () => {
  const { pc, push } = await withPhone();
  push.answers.push([503], [429, { 'retry-after': '3' }]);
  expect((await pc.call('notify_user', { message: 'Try again' })).text).toContain('will be retried');
  await push.saying('Try again');
  const [first, throttled, taken] = push.attempts;
  expect(Number(taken.headers.ttl)).toBeLessThanOrEqual(Number(throttled.headers.ttl) - 3);
  expect(taken.headers.topic).toBe(first.headers.topic);

  for (const status of [400, 307]) {
    push.answers.push([status, { location: `${push.origin}/elsewhere` }]);
    expect((await pc.call('notify_user', { message: 'Never' })).text).toContain('failed');
    expect((await pc.cli('devices')).stdout).toContain(`failing. The push service answered ${status}.`);
  }
  expect((await pc.cli('devices', 'test')).stdout).toContain('Pushed to 1 device');
  expect([push.attempts.length, (await pc.json('devices'))[0].pushProblem]).toEqual([6, null]);
});

test('a push outlives a crash, unless it is for an approval or a revoked device', async () => {
  const { pc, push, phone } = await withPhone();
  push.down = [503];
  const lost = await pairDevice(pc, { push });
  await pc.ask('run_command', { command: 'echo hi' });
  await pc.call('notify_user', { message: 'Kept' });
  await pc.json('devices', 'revoke', lost.id);
  await pc.stop('SIGKILL');
  push.down = undefined;
  await pc.start();
  await push.saying('Kept');
  await pc.call('notify_user', { message: 'Last' });
  expect(push.received.map(({ message }) => message.body).join()).not.toContain('approval');
  expect(new Set(push.received.map(({ endpoint }) => endpoint))).toEqual(
    new Set([phone.subscription.endpoint]),
  );
});

test('a dead subscription is dropped and shown, until the device subscribes again', async () => {
  const { pc, push, phone } = await withPhone();
  push.unsubscribe(phone.subscription);
  expect(await phone.data('send_test_push')).toEqual({ pushed: false });
  expect(await phone.data('list_devices')).toMatchObject([{ push: 'dead' }]);
  expect((await pc.cli('notifications')).stdout).toContain('Test phone no longer receives pushes');
  expect((await phone.call('get_digest')).text).toContain('Pushes do not reach Test phone');
  await phone.data('set_push', { subscription: push.subscribe() });
  expect(await phone.data('send_test_push')).toEqual({ pushed: true });
});

test('takes no subscription at another host, or with keys that cannot be used', async () => {
  const { pc, push, phone } = await withPhone();
  const good = push.subscribe();
  const refusal = async (change) =>
    (await phone.call('set_push', { subscription: { ...good, ...change } })).text;
  for (const endpoint of [
    `${pc.origin}/mcp`,
    'https://fcm.googleapis.com.invalid/x',
    'https://web.push.apple.com@host.invalid/',
    'file:///x',
  ])
    expect(await refusal({ endpoint })).toContain('not a known push service');
  expect(await refusal({ keys: { ...good.keys, p256dh: 'B'.repeat(87) } })).toContain(
    'not those of Web Push',
  );
  expect(JSON.stringify(await pc.audit())).not.toContain(phone.subscription.keys.auth);
});

test('a critical problem is pushed once in 15 minutes and three times an hour, until it is seen', async () => {
  const { phone, pushed, after, raise } = await withClock();
  const { notification } = await raise('disk');
  expect((await raise('disk', 'disk still')).channels).toEqual(['app']);
  expect([
    await pushed(),
    await after(14),
    await after(1),
    await after(15),
    await after(15),
    await after(15),
  ]).toEqual([['disk high'], [], ['disk still high'], ['disk still high'], [], ['disk still high']]);
  await phone.data('mark_notifications_seen', { ids: [notification.id] });
  expect(await after(120)).toEqual([]);
});

test('a critical push is repeated only while the owner is away, and not once its problem is over', async () => {
  const { settings, notifications, pushed, after, raise } = await withClock();
  settings.set('presence', 'home');
  await raise('disk');
  expect([await pushed(), await after(20)]).toEqual([['disk high'], []]);
  settings.set('presence', 'away');
  expect(await after(1)).toEqual(['disk high']);
  notifications.resolve('disk');
  expect(await after(120)).toEqual([]);
});

test('a fourth problem in an hour is pushed as important, and the ration holds across a restart', async () => {
  const { pc, push, pushed, raise } = await withClock();
  for (const problem of ['a', 'b', 'c', 'd']) await raise(problem);
  expect(await pushed()).toEqual(['a high', 'b high', 'c high', 'd normal']);
  await pc.stop();
  await pc.start();
  const again = await pc.gateway.parts.notifications.send({
    severity: 'critical',
    source: 'test',
    problem: 'a',
    message: 'a',
  });
  expect([again.channels, push.faults]).toEqual([['app'], []]);
});

test("a failure is pushed past its connector's chatter, and one later push names the rest", async () => {
  const { notifications, pushed, after } = await withClock();
  const notice = {
    severity: 'important',
    source: 'watch',
    caller: { kind: 'connector', id: 'abc' },
    overLimit: 'later',
  };
  for (let n = 0; n < 12; n++) await notifications.send({ ...notice, message: `w${n}\ndetail` });
  expect(notifications.latest(1)[0].message).toBe('w11\ndetail');
  expect(await pushed()).toHaveLength(10);
  await notifications.send({ ...notice, message: 'It failed.', isFailure: true });
  expect(await after(9)).toEqual(['It failed. normal']);
  expect(await after(2)).toEqual(['2 more came too fast to be pushed. Latest first:\nw11\nw10 normal']);
  expect(await after(20)).toEqual([]);
});

test('an approval that is decided is no longer pushed, and no longer unseen', async () => {
  const { pc, push, phone } = await withPhone();
  push.down = [503];
  const { id } = await pc.ask('run_command', { command: 'echo hi' });
  await until(() => push.attempts.length > 0);
  expect(push.attempts[0].message.body).toMatch(/\necho hi$/);
  expect(Number(push.attempts[0].headers.ttl)).toBeLessThanOrEqual(600);
  await phone.data('reject', { id });
  await pc.call('notify_user', { message: 'Later' });
  push.down = undefined;
  await push.saying('Later');
  expect(push.received).toHaveLength(1);
  expect((await phone.data('read_notifications')).notifications[1]).toMatchObject({
    source: 'approval',
    seen: true,
  });
});

test("a local agent can be critical, which only the owner's digest then shows", async () => {
  const { pc, phone, pushed } = await withClock();
  const agent = { kind: 'agent', id: 'agent', name: 'Claude Code', session: 'abc' };
  await pc.gateway.parts.pipeline.call(agent, 'notify_user', { message: 'Data loss', severity: 'critical' });
  expect(await pushed()).toEqual(['Data loss high']);
  const item = { state: 'wrong', text: 'Data loss', link: '/sessions/abc', section: 'Notifications' };
  expect((await phone.data('get_digest')).items).toContainEqual(item);
  expect((await (await pc.connect()).call('get_digest')).text).not.toContain('Data loss');
});

test('a looping local agent is refused too, and can still raise an alarm', async () => {
  const { pc, pushed } = await withClock();
  const agent = { kind: 'agent', id: 'claude:abc', name: 'Claude Code', session: 'abc' };
  const notify = (message, severity) =>
    pc.gateway.parts.pipeline.call(agent, 'notify_user', { message, severity });
  for (const severity of ['important', 'critical']) {
    for (let n = 0; n < 10; n++) await notify(`${severity} ${n}`, severity);
    expect((await notify('More', severity)).text).toMatch(/^This agent has sent 10 notifications/);
    expect(await pushed()).toHaveLength(10);
  }
});

test('a problem that returns soon after it was seen is pushed when its turn comes', async () => {
  const { push, notifications, after, raise } = await withClock();
  notifications.markSeen({ ids: [(await raise('disk')).notification.id] });
  await after(5);
  // Lets the courier take its last look, and fall asleep.
  await sleep(1);
  notifications.add({ severity: 'critical', source: 'test', problem: 'disk', message: 'Full again' });
  vi.setSystemTime(Date.now() + 15 * MINUTE);
  expect((await push.saying('Full again')).headers.urgency).toBe('high');
});
