import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { startWithControl } from '../../support/approvals.js';
import { keepScreenshot, launchBrowser, seriousFindings } from '../../support/browser.js';
import { DESKTOP, pairedConsole } from '../../support/console/page.js';
import { startPushService } from '../../support/push-service.js';

let pc, push, browser, app;

beforeAll(async () => {
  push = await startPushService();
  pc = await startWithControl({ config: { name: 'studio', console: { pushOrigins: [push.origin] } } });
  browser = await launchBrowser(pc.env);
  app = await pairedConsole(browser, pc, DESKTOP, { name: 'Laptop', push });
});
afterEach(() => expect(app.faults).toEqual([]));
afterAll(() => Promise.all([browser?.close(), push?.close()]));

const toggle = (name, checked) => app.page.getByRole('switch', { name, checked });

async function passkeyChecksIn(work) {
  const before = app.passkeyChecks;
  await work();
  return app.passkeyChecks - before;
}

it('approves by keyboard alone, and the same request sent again is refused', async () => {
  const { keyboard } = app.page;
  const tabTo = async (name) => {
    while (!(await app.page.evaluate(() => document.activeElement.innerText)).startsWith(name))
      await keyboard.press('Tab');
  };
  const request = await pc.ask('run_command', { command: 'echo once' });
  await tabTo('echo once');
  await keyboard.press('Enter');
  await app.button('Approve').click({ trial: true });
  expect(await app.page.evaluate(() => document.activeElement.tagName)).toBe('H1');
  await tabTo('Approve');
  const sending = app.page.waitForRequest((sent) => 'homeport-passkey' in sent.headers());
  await keyboard.press('Enter');
  expect((await request.outcome()).text).toMatch(/^once$/m);

  const sent = await sending;
  const again = await app.page.evaluate(
    async ([url, init]) => (await fetch(url, init)).status,
    [sent.url(), { method: 'POST', headers: sent.headers(), body: sent.postData() }],
  );
  expect(again).toBe(401);
});

it('does not approve one request with the passkey answer for another', async () => {
  const [shown, other] = [
    await pc.ask('run_command', { command: 'echo a' }),
    await pc.ask('run_command', { command: 'echo b' }),
  ];
  await app.go(`/approvals/${other.id}`);
  await app.page.evaluate(() => {
    const get = navigator.credentials.get.bind(navigator.credentials);
    // Keeps the first challenge unanswered, and answers it in place of the second.
    navigator.credentials.get = (first) => {
      navigator.credentials.get = () => (
        (navigator.credentials.get = get),
        get({ publicKey: first.publicKey })
      );
      return Promise.reject(new DOMException('', 'NotAllowedError'));
    };
  });
  await app.page.getByRole('article', { name: other.id }).waitFor();
  await app.button('Approve').click();
  await app.sees('cancelled');
  await app.go(`/approvals/${shown.id}`);
  await app.page.getByRole('article', { name: shown.id }).waitFor();
  expect(
    await passkeyChecksIn(() =>
      app
        .button('Approve')
        .click()
        .then(() => app.page.getByRole('alert').waitFor()),
    ),
  ).toBe(1);
  expect(await pc.json('approvals')).toHaveLength(2);
});

it('asks for the passkey to widen a connector, and not to narrow or revoke it', async () => {
  const chat = await pc.connect(['pc.observe'], 'Second chat');
  const scopes = async () => (await pc.json('connectors')).find(({ id }) => id === chat.id)?.scopes;
  const flip = (name, to) =>
    toggle(name, !to)
      .click()
      .then(() => toggle(name, to).waitFor());
  await app.tab('Access');
  await app.link('Second chat').click();
  expect(await passkeyChecksIn(() => flip('Notify you', true))).toBe(1);
  expect(await passkeyChecksIn(() => flip('Look at this PC', false))).toBe(0);
  expect(await scopes()).toEqual(['pc.notify']);
  await app.button('Revoke access').click();
  expect(
    await passkeyChecksIn(() =>
      app
        .button('Revoke')
        .click()
        .then(() => app.link('Second chat').waitFor({ state: 'detached' })),
    ),
  ).toBe(0);
  expect(await scopes()).toBeUndefined();
});

it('gives a code for a connector, and one that pairs another device', async () => {
  const code = app.page.getByRole('dialog').locator('code');
  expect(
    await passkeyChecksIn(() =>
      app
        .button('Pairing code')
        .click()
        .then(() => code.waitFor()),
    ),
  ).toBe(1);
  expect(await code.innerText()).toMatch(/^\w{4}-\w{4}-\w{4}$/);
  await app.button('Close').click();
  await app.button('Device').click();
  const link = new URL(`/#/pair/${await code.innerText()}`, app.page.url()).href;
  await keepScreenshot(app.page, 'device-code');
  await app.button('Close').click();

  const tablet = await pairedConsole(browser, pc, DESKTOP, { name: 'Tablet', link });
  await app.link('Tablet').click();
  await app.button('Revoke this device').click();
  await app.button('Revoke').click();
  await tablet.sees('no longer paired');
  await tablet.context.close();
});

it('shares a folder, says why it cannot share another, and stops sharing', async () => {
  await app.button('Folder').click();
  await app.field('Folder on the PC').fill('~/nowhere');
  await app.button('Share').click();
  await app.sees('is not a folder that exists');
  expect(await seriousFindings(app.page)).toEqual([]);
  await app.field('Folder on the PC').fill(` ${pc.bin} `);
  await app.button('Share').click();
  await app.button('Stop sharing ~').click();
  await app.button('Stop sharing').click();
  await expect.poll(() => pc.json('folders'), { timeout: 15_000 }).toEqual([pc.bin]);
});

it('shows on Home that the push service has dropped this device', async () => {
  await app.link('Laptop').click();
  await toggle('Notifications', false).click();
  await app.button('Send a test push').click();
  const { endpoint, message } = await push.next();
  await app.deliver(message);
  await app.sees('The test push arrived');
  await keepScreenshot(app.page, 'device');
  expect(await seriousFindings(app.page)).toEqual([]);

  push.unsubscribe({ endpoint });
  await app.go('/');
  await pc.cli('call', 'notify_user', '{"message":"Anyone there?","severity":"important"}');
  await app.sees('Pushes do not reach this device');
});

const subscribed = () => app.page.evaluate(() => JSON.parse(localStorage.subscription ?? '{}').endpoint);

/** Returns the endpoint that the PC pushes to afterwards. */
async function renewedAtNextVisit() {
  const told = app.page.waitForResponse(/set_push/);
  await app.revisit();
  await told;
  await pc.cli('call', 'send_test_push');
  return (await push.next()).endpoint;
}

it('renews a subscription that the service dropped, or that the browser lost or changed', async () => {
  expect(await renewedAtNextVisit()).toBe(await subscribed());
  await app.link('Pushes do not reach this device').waitFor({ state: 'detached' });
  await app.page.evaluate(() => localStorage.clear());
  expect(await renewedAtNextVisit()).toBe(await subscribed());
  await app.page.evaluate((other) => (localStorage.subscription = JSON.stringify(other)), push.subscribe());
  expect(await renewedAtNextVisit()).toBe(await subscribed());
});

it('shows a notification even for a push that it cannot read', async () => {
  await app.deliver('not ours');
  const [worker] = app.context.serviceWorkers();
  const titles = () =>
    worker.evaluate(async () => (await self.registration.getNotifications()).map(({ title }) => title));
  await expect.poll(titles, { timeout: 15_000 }).toContain('Homeport');
});

it('warns when the permission is taken back, and leaves notifications off once they are turned off', async () => {
  await app.context.clearPermissions();
  await app.page.reload();
  await app.link('Pushes do not reach this device').click();
  await toggle('Notifications', false).waitFor();
  await app.context.grantPermissions(['notifications']);
  await app.page.reload();
  await toggle('Notifications', true).click();
  await toggle('Notifications', false).waitFor();
  await app.go('/');
  await app.page.evaluate(() => localStorage.clear());
  await app.page.reload();
  await app.sees('Memory');
  await app.page.evaluate(() => navigator.locks.request('subscription', () => {}));
  expect(await pc.json('devices')).toMatchObject([{ push: 'none' }]);
});

it('sets presence', async () => {
  await app.page.getByRole('radio', { name: 'Here' }).click();
  await app.sees('You are at the PC');
  expect(await pc.json('presence')).toMatchObject({ mode: 'home' });
});
