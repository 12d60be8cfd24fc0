import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Homeport } from '../support/homeport.js';
import { OAuthClient } from '../support/oauth-client.js';
import { CLIENTS, connectClient } from '../support/official-clients.js';
import { MemoryOAuthProvider } from '../support/sign-in.js';
import { keepScreenshot, launchBrowser } from '../support/browser.js';

const PHONE = {
  viewport: { width: 360, height: 740 },
  isMobile: true,
  hasTouch: true,
  javaScriptEnabled: false,
};
const DESKTOP = { viewport: { width: 1100, height: 1000 }, colorScheme: 'dark' };
let pc, browser, chat, callback;

beforeAll(async () => {
  pc = await new Homeport({ config: { name: 'studio', folders: ['~', '/srv/training-runs'] } }).start();
  // Like the real hosts, this callback is on another origin and sends the browser further on.
  chat = createServer((request, response) => {
    if (request.method === 'GET' && request.url.startsWith('/callback'))
      response.writeHead(302, { location: request.url.replace('callback', 'chat') });
    response.end('back in the chat');
  }).listen(0, '127.0.0.1');
  await once(chat, 'listening');
  callback = `http://localhost:${chat.address().port}/callback`;
  browser = await launchBrowser(pc.env);
});

afterAll(async () => {
  await browser?.close();
  chat?.close();
});

/** Checks that the page fits its screen. */
async function look(page, name) {
  const { width } = page.viewportSize();
  const box = await page.locator('main').boundingBox();
  expect(box.x).toBeGreaterThan(8);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
  await keepScreenshot(page, `${name}-${width}`, { fullPage: true });
}

it.each([
  [Object.keys(CLIENTS)[0], 'a phone without JavaScript', PHONE],
  [Object.keys(CLIENTS)[1], 'a desktop', DESKTOP],
])('%s signs in on %s and learns how the PC is doing', async (name, _device, device) => {
  const page = await browser.newPage(device);
  const violations = [];
  page.on(
    'console',
    (message) => message.text().includes('Content Security Policy') && violations.push(message.text()),
  );
  const client = await connectClient(
    CLIENTS[name],
    pc.url,
    new MemoryOAuthProvider(callback),
    async (url) => {
      await page.goto(url.href);
      await look(page, 'code');
      await page.getByLabel('Pairing code').fill('wrong');
      await page.getByRole('button', { name: 'Continue' }).click();
      expect(await page.getByRole('alert').textContent()).toContain('did not work');
      await look(page, 'wrong-code');
      await page.getByLabel('Pairing code').fill((await pc.json('pair')).code.toLowerCase());
      await page.keyboard.press('Enter');
      await page.getByRole('button', { name: 'Allow' }).waitFor();
      await look(page, 'choice');
      await page.getByLabel('Notify you').uncheck();
      await page.getByRole('button', { name: 'Allow' }).click();
      await page.waitForURL(/\/chat\?/);
      return new URL(page.url());
    },
  );

  const { content } = await client.callTool({ name: 'get_pc_status', arguments: {} });
  expect(content[0].text).toContain('studio');
  const own = await client.callTool({ name: 'get_process_status', arguments: { pid: pc.child.pid } });
  expect(own.content[0].text).toContain(String(pc.port));
  expect((await pc.json('connectors')).at(-1).scopes).toEqual(['pc.observe', 'pc.commands']);
  expect((await pc.cli('audit')).stdout).toMatch(/ok +Test client \(\w+\) +get_pc_status/);
  expect(violations).toEqual([]);
  await client.close();
});

it('returns a denial to the chat, and explains a request that cannot go on', async () => {
  const page = await browser.newPage(PHONE);
  const client = await OAuthClient.registered(pc, {
    redirect_uris: [callback],
    client_name: 'W'.repeat(200),
  });
  await page.goto(client.authorizeUrl());
  await page.getByLabel('Pairing code').fill((await pc.json('pair')).code);
  await page.getByRole('button', { name: 'Continue' }).click();
  await look(page, 'long-name');
  await page.getByRole('button', { name: 'Deny' }).click();
  await page.waitForURL(/\/chat\?error=access_denied/);

  await page.goto(client.authorizeUrl({ client_id: 'unknown' }));
  expect(await page.getByRole('heading').textContent()).toBe('This sign-in cannot go on');
  await look(page, 'problem');
});
