import { join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { chromiumPath } from './system-programs.js';

/** Chromium with a scratch environment, which can resolve no name but this machine's. */
export function launchBrowser(env, moreArgs = []) {
  const args = [
    '--disable-background-networking',
    '--disable-quic',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ...moreArgs,
  ];
  return chromium.launch({ executablePath: chromiumPath(), args, env });
}

/** Saves a picture of a page or a locator, if HOMEPORT_TEST_SCREENSHOTS names a folder. */
export async function keepScreenshot(subject, name, options) {
  const folder = process.env.HOMEPORT_TEST_SCREENSHOTS;
  if (folder) await subject.screenshot({ path: join(folder, `${name}.png`), ...options });
}

/** What axe finds serious in a page or frame. */
export async function seriousFindings(frame) {
  await frame.evaluate(axe.source);
  const { violations } = await frame.evaluate(() => window.axe.run({ iframes: false }));
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id}: ${nodes.map(({ target }) => target).join(', ')}`);
}
