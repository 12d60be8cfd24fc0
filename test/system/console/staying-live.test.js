import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { chainHash, GENESIS } from '../../../audit/record.ts';
import { startWithControl } from '../../support/approvals.js';
import { keepScreenshot, launchBrowser, seriousFindings } from '../../support/browser.js';
import { pairedConsole, PHONE } from '../../support/console/page.js';

let pc, browser, phone;

beforeAll(async () => {
  pc = await startWithControl({
    scopes: ['pc.observe', 'pc.control', 'pc.notify'],
    config: { name: 'studio' },
  });
  browser = await launchBrowser(pc.env);
  phone = await pairedConsole(browser, pc, PHONE);
  await pc.json('config', 'set', 'console.port', new URL(phone.page.url()).port);
});
afterEach(() => expect(phone.faults).toEqual([]));
afterAll(() => browser?.close());

/** As a careful intruder would: it changes one record, and hashes the whole chain anew. */
function rewriteHistory() {
  const db = new DatabaseSync(join(pc.state, 'audit.db'));
  let prev = GENESIS.hash;
  for (const { seq, body } of db.prepare('SELECT seq, body FROM records ORDER BY seq').all()) {
    const forged = body.replace('"run_command"', '"read_file"');
    const hash = chainHash(prev, forged);
    db.prepare('UPDATE records SET body = ?, prev = ?, hash = ? WHERE seq = ?').run(forged, prev, hash, seq);
    prev = hash;
  }
  db.close();
}

it('says plainly that a new PC has nothing to show', async () => {
  const empty = {
    Approvals: 'Nothing waits for you',
    Sessions: 'No sessions yet',
    Watches: 'Nothing is watched',
  };
  for (const [tab, words] of Object.entries(empty)) {
    await phone.tab(tab);
    await phone.sees(words);
    await keepScreenshot(phone.page, `empty-${tab}`);
    expect(await seriousFindings(phone.page)).toEqual([]);
  }
  await phone.go('/sessions/unknown');
  await phone.sees('This did not load');
  await keepScreenshot(phone.page, 'failed');
  await phone.go('/approvals/unknown');
  await phone.sees('This request is gone');
});

it('lists a notification as it comes, and marks it as seen', async () => {
  await phone.tab('Activity');
  await phone.sees('was paired');
  await pc.call('notify_user', { message: 'The backup has finished.', severity: 'info' });
  await phone.sees('The backup has finished.');
  await expect.poll(async () => (await pc.json('status')).unseenNotifications, { timeout: 15_000 }).toBe(0);
  await phone.field('Severity').selectOption('critical');
  await phone.sees('None of this kind');
});

it('says when it is offline, and catches up on what it missed', async () => {
  await phone.tab('Approvals');
  const first = await pc.ask('run_command', { command: 'echo before' });
  await phone.button('Approve').click({ trial: true });
  const place = await phone.button('Approve').boundingBox();
  await phone.context.setOffline(true);
  await phone.sees('Offline');
  expect(await phone.button('Approve').isDisabled()).toBe(true);
  expect(await phone.button('Approve').boundingBox()).toEqual(place);
  await keepScreenshot(phone.page, 'offline-card');

  await pc.json('reject', first.id);
  await pc.ask('run_command', { command: 'echo meanwhile' });
  await phone.context.setOffline(false);
  await phone.sees('Rejected at the PC');
  await phone.sees('echo meanwhile');
});

it('opens while the gateway is down, and comes back by itself', async () => {
  await phone.installed();
  await pc.stop();
  await phone.go('/access');
  await phone.page.reload();
  await phone.sees('Cannot reach studio');
  await keepScreenshot(phone.page, 'offline');
  expect(await seriousFindings(phone.page)).toEqual([]);
  await pc.start();
  await phone.sees('Shared folders');
});

it('filters the audit log and pages back through it', async () => {
  for (let call = 0; call < 55; call++) await pc.call('read_file', { path: `/outside-${call}` });
  await phone.go('/activity/audit');
  await phone.field('Outcome').selectOption('refused');
  await phone.field('Tool, such as run_command').fill('read_file');
  const rows = phone.button(/^read_file/);
  await phone.page.waitForResponse((response) => response.request().postData()?.includes('"action"'));
  await expect.poll(() => rows.count()).toBe(50);
  await phone.button('Show older').click();
  await expect.poll(() => rows.count(), { timeout: 15_000 }).toBe(55);
  await rows.last().click();
  await phone.sees('/outside-0');
  await phone.button('Close').click();
});

it('warns, until the owner says otherwise, when history that it saw was rewritten', async () => {
  await phone.sees('History is intact');
  await phone.tab('Home');
  await pc.stop();
  rewriteHistory();
  await pc.start();
  expect((await pc.cli('audit', 'verify')).code).toBe(0);
  await phone.sees('history has changed');
  await keepScreenshot(phone.page, 'changed');
  expect(await seriousFindings(phone.page)).toEqual([]);

  await phone.go('/activity/audit');
  await phone.page.reload();
  await phone.sees('history has changed');
  await phone.button('Trust it from here on').click();
  await phone.button('Trust it').click();
  await phone.sees('History is intact');
});

it('drops all that it showed once the device is revoked', async () => {
  const [{ id }] = await pc.json('devices');
  await pc.json('devices', 'revoke', id);
  await phone.sees('This device is no longer paired');
  expect(await phone.page.getByRole('navigation').count()).toBe(0);
  await phone.page.reload();
  await phone.sees('This device is no longer paired');
});
