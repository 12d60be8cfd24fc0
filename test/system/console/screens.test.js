import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { DEFAULT_PROTECTED_WINDOWS } from '../../../desktop-helper/protocol.ts';
import { keepScreenshot, launchBrowser, seriousFindings } from '../../support/browser.js';
import { DESKTOP, IPHONE, openConsole, PHONE } from '../../support/console/page.js';
import { startScene } from '../../support/console/scene.js';

let pc, browser;

beforeAll(async () => {
  pc = await startScene({ limits: { approvalSeconds: 1800 } });
  browser = await launchBrowser(pc.env);
});
afterAll(() => browser?.close());

/** Each screen's place, then what to press there, then words that show that it is ready. */
const SCREENS = {
  home: () => ['/', 'Memory'],
  command: () => ['/approvals', 'Earlier'],
  diff: () => [`/approvals/${pc.diff.id}`, 'warmup_steps'],
  sessions: () => ['/sessions', 'Fix the checkout form'],
  'new-session': () => ['/sessions', 'New session', 'Project'],
  session: () => [`/sessions/${pc.session.id}`, 'pytest -q'],
  'session-details': () => [`/sessions/${pc.session.id}`, 'Details and actions', 'In the background'],
  usage: () => ['/sessions/usage', 'claude-opus'],
  watches: () => ['/watches', 'loss is nan'],
  'watch-types': () => ['/watches', 'New watch', 'Schedule'],
  'new-watch': () => ['/watches', 'New watch', /^Log/, 'More options'],
  notifications: () => ['/activity', 'no broken link'],
  audit: () => ['/activity/audit', 'History is intact'],
  record: () => ['/activity/audit', /^write_file/, 'Hash'],
  access: () => ['/access', 'This device'],
  connector: () => [`/access/${pc.id}`, 'Revoke access'],
};

const titleRules = DEFAULT_PROTECTED_WINDOWS.flatMap((rule) => /^title:(.*)/.exec(rule)?.[1] ?? []);

/** What reaches past the side of the screen, other than inside a box that scrolls sideways by design. */
function overflowing() {
  return [...document.querySelectorAll('body *')]
    .filter((each) => !each.closest('.scrolls, svg') && each.getBoundingClientRect().right > innerWidth + 1)
    .map((each) => each.outerHTML.slice(0, 80));
}

/** Safari zooms in on a field whose text is under 16 pixels, and stays there. */
function zooming() {
  return [
    ...document.querySelectorAll('input:not([type=radio], [type=checkbox], [type=file]), select, textarea'),
  ]
    .filter((field) => parseFloat(getComputedStyle(field).fontSize) < 16)
    .map((field) => field.outerHTML);
}

async function examine({ page, faults }, name) {
  await page.waitForFunction(() => !document.querySelector('.skeleton, .approval .buttons :disabled'));
  // The themes differ only in colour.
  for (const colorScheme of ['dark', 'light']) {
    const rules = colorScheme === 'dark' ? ['color-contrast', 'link-in-text-block'] : undefined;
    await page.emulateMedia({ colorScheme });
    await keepScreenshot(page, `${name}-${page.viewportSize().width}-${colorScheme}`);
    expect.soft(await seriousFindings(page, rules), colorScheme).toEqual([]);
  }
  expect(await page.evaluate(overflowing)).toEqual([]);
  expect(await page.evaluate(zooming)).toEqual([]);
  const title = await page.title();
  expect(
    titleRules.some((rule) => title.includes(rule)),
    `desktop control must keep off "${title}"`,
  ).toBe(true);
  expect(faults).toEqual([]);
}

it('shows an iPhone how to install it', async () => {
  const safari = await openConsole(browser, IPHONE);
  await safari.page.goto((await pc.json('console', '--local')).link);
  await safari.sees('Add to Home Screen');
  await examine(safari, 'install');
  await safari.context.close();
});

describe.each([
  ['Phone', PHONE],
  ['Laptop', DESKTOP],
])('%s, light and dark: fits, passes axe and is a protected window', (deviceName, device) => {
  let app;
  afterAll(() => app.context.close());

  it('pairing', async () => {
    const { link } = await pc.json('console', '--local');
    app = await openConsole(browser, device);
    await app.page.goto(link);
    await app.sees('Pair with studio');
    await examine(app, 'pairing');
    await app.pair(link, deviceName);
    await examine(app, 'push');
    await app.button('Not now').click();
  });

  it.each(Object.keys(SCREENS))('%s', async (name) => {
    const [place, ...steps] = SCREENS[name]();
    await app.go(place);
    for (const button of steps.slice(0, -1)) await app.button(button).first().click();
    await app.sees(steps.at(-1));
    await examine(app, name);
    await app.page.keyboard.press('Escape');
    await app.page.getByRole('dialog').waitFor({ state: 'detached' });
  });
});
