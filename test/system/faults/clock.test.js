// A clock that is wrong by a month and is then put right, under a running gateway.
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { withClock } from '../../support/clock.js';
import { XvfbDesktop } from '../../support/desktop/xvfb.js';
import { pairDevice } from '../../support/device.js';
import { callTool, Homeport, until } from '../../support/homeport.js';
import { startInProcess } from '../../support/in-process.js';
import { OAuthClient } from '../../support/oauth-client.js';
import { tree } from '../../support/process-tree.js';
import { WATCHER_SCOPES, withWatching } from '../../support/watches.js';

const [MINUTE, HOUR, MONTH] = [60_000, 3_600_000, 30 * 86_400_000];
afterEach(() => void vi.useRealTimers());

function jump(ms) {
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ['Date'], now: Date.now(), shouldAdvanceTime: true });
  vi.setSystemTime(Date.now() + ms);
}

it('lets no token or code outlive its time, and makes no connector sign in again', async () => {
  const pc = await startInProcess();
  const client = await OAuthClient.registered(pc);
  let tokens = await client.signIn();
  const call = () => callTool(pc.url, tokens.access_token, 'list_directory', { path: '~' });
  let spent;
  for (const ms of [MONTH, -MONTH]) {
    await call();
    const code = pc.code();
    jump(ms);
    await expect(call()).rejects.toThrow('HTTP 401');
    expect(pc.gateway.parts.codes.isValid(code)).toBe(false);
    [spent, tokens] = [tokens.refresh_token, await client.refresh(tokens.refresh_token)];
    expect((await call()).isError).toBe(false);
  }
  jump(-MONTH);
  expect((await client.refresh(spent)).status).toBe(400);
});

it('expires an approval on a jump ahead, and does not hold it against the connector afterwards', async () => {
  const pc = withWatching(await startInProcess({ config: { limits: { approvalsPerHour: 1 } } }));
  const chat = await pc.connect(['pc.control']);
  const ask = async () => (await chat.call('run_command', { command: 'true' })).text;
  const [, id] = /approval (\w+)/.exec(await ask());
  jump(MONTH);
  await expect(pc.owner('approve', { id })).rejects.toThrow('may have been decided or have expired');
  await pc.owner('reject', { id: /approval (\w+)/.exec(await ask())[1] });
  jump(-MONTH);
  expect(await ask()).toContain('waits for approval');
});

it('expires an approval in its time although the clock was set back', async () => {
  const pc = await startInProcess({ config: { limits: { approvalSeconds: 2 } } });
  const chat = await pc.connect(['pc.control']);
  const [, id] = /^job (\w+)/.exec((await chat.call('run_command', { command: 'true' })).text);
  jump(-MONTH);
  expect((await chat.call('get_job', { id })).text).toContain('did not answer in time');
});

it('keeps a device working and the ledger whole, and revives no signed request', async () => {
  const pc = await startInProcess({ config: { audit: { retentionDays: 7 } } });
  const phone = await pairDevice(pc);
  const used = await phone.signed('list_folders');
  expect((await phone.send(...used)).status).toBe(200);
  const before = await pc.audit();
  for (const ms of [MONTH, -MONTH, -MONTH, MONTH]) {
    jump(ms);
    expect((await phone.send(...used)).status).toBe(401);
    await phone.data('create_pairing_code');
    await pc.stop();
    pc.gateway.parts.settings.set('console.port', Number(phone.port));
    await pc.start();
  }
  expect(await pc.json('audit', 'verify')).toMatchObject({ ok: true });
  expect((await pc.audit()).slice(0, before.length)).toEqual(before);
});

it('runs a schedule once for a jump ahead, repeats no time, and goes on when the clock is put right', async () => {
  const pc = withWatching(await startInProcess());
  Object.assign(pc, await pc.connect(WATCHER_SCOPES));
  const cron = `${(new Date().getMinutes() + 30) % 60} * * * *`;
  const hourly = await pc.watch({ type: 'schedule', name: 'hourly', cron });
  const status = async () => (await hourly.view()).status;
  const first = await until(status);
  jump(MONTH);
  expect(await hourly.next()).toMatch(/^It was due at/);
  jump(-MONTH);
  await expect.poll(status, { timeout: 15_000 }).toBe(first);
  jump(31 * MINUTE);
  await hourly.next();
  for (const ms of [-HOUR, HOUR]) {
    jump(ms);
    await new Promise((resolve) => setTimeout(resolve, 2500));
  }
  expect(await hourly.told()).toHaveLength(2);
});

it("ends an idle lease in its time, and neither forgets nor prolongs the owner's takeover", async () => {
  const desktop = new XvfbDesktop();
  await desktop.start();
  onTestFinished(() => desktop.close());
  const pc = new Homeport({
    config: { limits: { desktopIdleSeconds: 3 } },
    env: desktop.variables,
  });
  const clock = withClock(pc);
  await pc.start();
  onTestFinished(() => pc.stop());
  const chat = await pc.connect(['pc.desktop']);
  const start = async () => (await chat.call('start_desktop_control')).text;
  const ending = async () => {
    await until(() => tree(pc.child.pid).length === 1);
    return (await chat.call('get_active_window')).text;
  };
  await start();
  clock.jump(-MONTH);
  expect(await ending()).toContain('It was not used');
  await pc.json('config', 'set', 'limits.desktopIdleSeconds', '300');
  clock.jump(2 * MONTH);
  await start();
  desktop.owner.moveMouse();
  expect(await ending()).toContain('The owner took over');
  clock.jump(-MONTH);
  await pc.json('reject', /waits for approval (\w+)/.exec(await start())[1]);
  clock.jump(6 * MINUTE);
  expect(await start()).not.toContain('waits for approval');
  expect(tree(pc.child.pid).length).toBeGreaterThan(1);
});
