import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { startWithControl } from '../../support/approvals.js';
import { launchBrowser } from '../../support/browser.js';
import { IPHONE, openConsole, PHONE } from '../../support/console/page.js';
import { startPushService } from '../../support/push-service.js';

let pc, push, browser, phone;

beforeAll(async () => {
  push = await startPushService();
  pc = await startWithControl({ config: { name: 'studio', console: { pushOrigins: [push.origin] } } });
  browser = await launchBrowser(pc.env);
  phone = await openConsole(browser, PHONE, push);
});
afterEach(() => expect(phone.faults).toEqual([]));
afterAll(() => Promise.all([browser?.close(), push?.close()]));

async function opened(tool, args) {
  const request = await pc.ask(tool, args);
  await phone.go(`/approvals/${request.id}`);
  await phone.page.getByRole('article', { name: request.id }).waitFor();
  return request;
}

it('guides an iPhone to the Home Screen first, where the typed code then pairs it', async () => {
  const { link, url, code } = await pc.json('console', '--local');
  const safari = await openConsole(browser, IPHONE);
  await safari.page.goto(link);
  await safari.sees('Add to Home Screen');
  await safari.sees(code);
  expect(await safari.field('Pairing code').count()).toBe(0);

  const installed = await openConsole(browser, IPHONE);
  await installed.context.addInitScript(() => (navigator.standalone = true));
  await installed.page.goto(url);
  await installed.field('Pairing code').fill('AAAA-BBBB-CCCC');
  await installed.button('Pair with a passkey').click();
  expect(await installed.page.getByRole('alert').innerText()).toMatch(/code/);
  await installed.field('Pairing code').fill(` ${code.toLowerCase().replaceAll('-', ' ')} `);
  await installed.button('Pair with a passkey').click();
  await installed.sees('Now, notifications');
  expect(await pc.json('devices')).toMatchObject([{ name: 'iPhone' }]);
  await Promise.all([safari.context.close(), installed.context.close()]);
});

it('does not spend the code in a browser that cannot keep a key, and lets Safari correct no code', async () => {
  const locked = await openConsole(browser, PHONE);
  await locked.context.addInitScript(() => {
    const put = Reflect.get(IDBObjectStore.prototype, 'put');
    IDBObjectStore.prototype.put = function (value, name) {
      if ((value.key ?? value) instanceof CryptoKey) throw new DOMException('', 'DataCloneError');
      return put.call(this, value, name);
    };
    // As in Safari, where it is a boolean.
    Object.defineProperty(HTMLElement.prototype, 'autocorrect', {
      set(on) {
        this.setAttribute('autocorrect', on ? 'on' : 'off');
      },
    });
  });
  const before = await pc.json('devices');
  await locked.page.goto((await pc.json('console', '--local')).link);
  expect(await locked.field('Pairing code').getAttribute('autocorrect')).toBe('off');
  await locked.button('Pair with a passkey').click();
  await locked.sees('cannot keep a key');
  expect(await pc.json('devices')).toHaveLength(before.length);
  await locked.context.close();
});

it('pairs by the link, keeps a key that cannot be exported and no cookie, and ends with a test push', async () => {
  await phone.pair((await pc.json('console', '--local')).link, 'Pocket phone');
  const arriving = push.next();
  await phone.button('Turn on notifications').click();
  const { message } = await arriving;
  await phone.sees('Waiting for the test push');
  await phone.deliver(message);
  await phone.button('Open the console').click();
  await phone.sees('Pause all chats');

  const exported = await phone.page.evaluate(async () => {
    const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await result(indexedDB.open('homeport'));
    const { key } = await result(database.transaction('kept').objectStore('kept').get('identity'));
    return crypto.subtle.exportKey('jwk', key).catch((error) => error.name);
  });
  expect(exported).toBe('InvalidAccessError');
  expect(await phone.context.cookies()).toEqual([]);
  expect(phone.page.url()).not.toContain('pair');
});

it('takes a command from the push to its card, a passkey, the output and the audit log', async () => {
  const arriving = push.next();
  const request = await pc.ask('run_command', { command: 'echo $((6 * 7))' });
  const { message } = await arriving;
  await phone.deliver(message);
  expect((await phone.tap(message)).title).toContain('studio');

  const card = phone.page.getByRole('article', { name: request.id });
  expect(await card.locator('figure pre').textContent()).toBe('echo $((6 * 7))\n');
  expect(await card.getByRole('timer').innerText()).toMatch(/^\d+:\d\d left$/);
  const checksBefore = phone.passkeyChecks;
  await phone.button('Approve').click();
  expect((await request.outcome()).text).toMatch(/^42$/m);
  expect(phone.passkeyChecks).toBe(checksBefore + 1);
  await phone.sees('Approved on Pocket phone');
  await phone.sees('It has finished.');
  expect(await card.locator('.output').innerText()).toMatch(/^42$/m);
  expect((await pc.audit()).findLast(({ action }) => action === 'approve')).toMatchObject({
    outcome: 'ok',
    callerName: expect.stringContaining('Pocket phone'),
  });
});

it('runs nothing when the passkey fails, and rejects with no passkey', async () => {
  const request = await opened('run_command', { command: 'touch never' });
  await phone.recognises(false);
  await phone.button('Approve').click();
  await phone.sees('so nothing was done');
  expect(await pc.shown(request)).toBeDefined();
  await phone.button('Reject').click();
  expect((await request.outcome()).text).toContain('rejected');
  expect(existsSync(join(pc.home, 'never'))).toBe(false);
  await phone.recognises(true);
});

it('shows every character of a long command within the screen, above the buttons', async () => {
  const command = `echo ${'w'.repeat(400)}${' '.repeat(600)}; echo אב > גד\u202e${'\n'.repeat(60)}echo '<b>last</b>'`;
  await opened('run_command', { command });
  const exact = phone.page.locator('figure pre');
  expect(await exact.textContent()).toBe(`${command.replace('\u202e', '⟦U+202E⟧')}\n`);
  const laidOut = await exact.evaluate((pre) => {
    const range = document.createRange();
    range.selectNodeContents(pre);
    const { left, right, bottom } = range.getBoundingClientRect();
    return {
      left,
      right,
      bottom,
      scrolls: pre.scrollHeight > pre.clientHeight || pre.scrollWidth > pre.clientWidth,
    };
  });
  expect(laidOut.scrolls).toBe(false);
  expect(laidOut.left).toBeGreaterThan(0);
  expect(laidOut.right).toBeLessThan(PHONE.viewport.width);
  expect((await phone.button('Approve').boundingBox()).y).toBeGreaterThan(laidOut.bottom);
  await phone.button('Reject').click();
  await phone.button('Done').click();
});

it('holds a card still while others arrive, and puts no other in its place when it goes', async () => {
  await phone.sees('Nothing waits for you');
  const first = await pc.ask('run_command', { command: 'echo first' });
  await phone.button('Approve').click({ trial: true });
  const before = await phone.button('Approve').boundingBox();
  const second = await pc.ask('run_command', { command: 'echo second' });
  await phone.sees('Also waiting');
  expect(await phone.button('Approve').boundingBox()).toEqual(before);

  await pc.json('reject', first.id);
  await phone.sees('Rejected at the PC');
  expect(await phone.button('Approve').count()).toBe(0);
  await phone.button(/^Next/).click({ trial: true });
  const isArmedAtOnce = await phone.button(/^Next/).evaluate(async (next) => {
    next.click();
    await Promise.resolve();
    while (!document.querySelector('.approval .filled')) await new Promise(requestAnimationFrame);
    return !document.querySelector('.approval .filled').disabled;
  });
  expect(isArmedAtOnce).toBe(false);
  await phone.button('Reject').click();
  expect((await second.outcome()).text).toContain('rejected');
});

it('shows the diff of a file, and how a failed job ended', async () => {
  pc.write('notes.txt', 'one\ntwo\n');
  await opened('write_file', { path: '~/notes.txt', content: 'one\n2\n' });
  expect(await phone.page.locator('figure').innerText()).toMatch(/1 line added, 1 removed[^]*-two\n+\+2/);
  pc.write('notes.txt', 'changed meanwhile\n');
  await phone.button('Approve').click();
  await phone.sees('It failed.');
  await phone.sees('changed after the diff was shown');
});

it('pauses with one tap, and asks for the passkey only to resume', async () => {
  await phone.tab('Home');
  const checksBefore = phone.passkeyChecks;
  await phone.page.getByRole('switch', { checked: false }).click();
  await phone.page.getByRole('switch', { checked: true }).waitFor();
  expect(await pc.json('status')).toMatchObject({ paused: true });
  expect(phone.passkeyChecks).toBe(checksBefore);
  await phone.page.getByRole('switch').click();
  await phone.page.getByRole('switch', { checked: false }).waitFor();
  expect(await pc.json('status')).toMatchObject({ paused: false });
  expect(phone.passkeyChecks).toBe(checksBefore + 1);
});
