import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { launchBrowser } from '../../support/browser.js';
import { pairedConsole, PHONE } from '../../support/console/page.js';
import { startChat } from '../../support/desktop/chat.js';
import { XvfbDesktop } from '../../support/desktop/xvfb.js';

const desktop = new XvfbDesktop();
beforeAll(() => desktop.start());
afterAll(() => desktop.close());

it('shows on Home that a chat controls the desktop, and ends that with one tap', async () => {
  const pc = await startChat(desktop);
  const browser = await launchBrowser({ HOME: pc.home, PATH: pc.env.PATH });
  onTestFinished(() => browser.close());
  const phone = await pairedConsole(browser, pc, PHONE);
  await pc.ok('start_desktop_control');
  await phone.sees('test controls the desktop');
  await phone.button('Stop').click();
  await phone.sees('No chat controls the desktop');
  expect(await pc.json('status')).toMatchObject({ desktopHolder: null });
  expect(phone.passkeyChecks).toBe(0);
});
