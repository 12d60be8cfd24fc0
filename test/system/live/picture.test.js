// In `npm run pictures:cards`, this makes the manual's pictures of the card.
import { beforeAll, expect, it } from 'vitest';
import { keepScreenshot } from '../../support/browser.js';
import { startInControl } from '../../support/desktop/chat.js';
import { until } from '../../support/homeport.js';
import { useLiveDesktop } from '../../support/live/live-desktop.js';
import { PLANNER } from '../../support/live/planner.js';

const live = useLiveDesktop();

beforeAll(() => live.desktop.page('Planner', PLANNER, { fullScreen: true }));

it.each([
  [760, 'light'],
  [360, 'dark'],
])('shows a real app and a click on it at %i px in the %s theme', async (width, theme) => {
  const pc = await startInControl(live.desktop, { config: { name: 'studio' } });
  const { frame, page, uses, problems } = await live.watch(pc, { width, theme, scale: 2 });
  await uses('WebRTC');
  await until(() => frame.evaluate(() => window.colourAt(20, 700)[2] > 230));
  await pc.ok('take_screenshot');
  const held = frame.evaluate(async () => {
    while (!document.querySelector('.click')) await new Promise(requestAnimationFrame);
    const mark = document.querySelector('.click').cloneNode();
    mark.style.animation = 'none';
    document.querySelector('.click').replaceWith(mark);
  });
  await pc.ok('click', { x: 690, y: 560 });
  await held;
  expect(await frame.locator('.caption').innerText()).toBe('Clicked');
  expect(problems).toEqual([]);
  await keepScreenshot(page.locator('iframe'), `live-card-${theme}`, { animations: 'disabled' });
});
