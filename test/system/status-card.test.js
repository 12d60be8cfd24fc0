// In `npm run pictures:cards`, this makes the manual's pictures of the card.
import { appendFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { keepScreenshot, launchBrowser, seriousFindings } from '../support/browser.js';
import { showCard } from '../support/card-host.js';
import { Homeport, until } from '../support/homeport.js';

const NVIDIA = `#!/bin/sh
echo "$1" | sed 's/.*=//' | tr , '\\n' | while read -r field; do case $field in
  index) echo 0 ;; name) echo Card ;; utilization.gpu) echo 97 ;; memory.used) echo 21811 ;;
  memory.total) echo 24564 ;; temperature.gpu) echo 71 ;; *) echo '[N/A]' ;; esac; done | paste -sd, | sed 's/,/, /g'`;
const line = (step) =>
  `epoch ${Math.ceil(step / 500)}/40 step=${step}/20000 loss=${(0.2 + 2.2 * Math.exp(-step / 2200) * (1 + 0.25 * Math.sin(step ** 1.3)) + 0.05 * Math.sin(step ** 1.1)).toFixed(4)}\n`;
const LOG = Array.from({ length: 600 }, (_, index) => line((index + 1) * 10)).join('');

let pc, connector, browser;

beforeAll(async () => {
  pc = new Homeport({ config: { name: 'studio' } });
  pc.program('nvidia-smi', NVIDIA);
  await pc.start();
  connector = { url: pc.url, ...(await pc.connect()) };
  browser = await launchBrowser(pc.env);
});
afterAll(() => browser?.close());

async function open(options, { width = 760, as = connector } = {}) {
  const page = await browser.newPage({ viewport: { width, height: 720 }, deviceScaleFactor: 2 });
  onTestFinished(() => page.close());
  const card = await showCard(page, as, 'show_dashboard', options);
  await card.frame.getByRole('region', { name: 'CPU' }).waitFor();
  return { page, ...card };
}

const MADE_UP = [
  { name: 'CPU', percent: 62, caption: '16 cores' },
  { name: 'Memory', percent: 58, caption: '37.1 of 64 GB' },
  { name: 'Disk', percent: 71, caption: '540 GB free on /' },
];

/** A made-up hour of a healthy PC, but for the GPU's present figures. The real one may be busy, and say so. */
async function withAnHour(params, forward) {
  const result = await forward(params);
  const { at, gauges, problems } = result._meta.pc;
  problems.length = 0;
  for (const [index, gauge] of gauges.entries()) {
    Object.assign(gauge, MADE_UP[index], { hasProblem: false });
    const swing = [30, 3, 0, 5][index];
    const past = Array.from({ length: 120 }, (_, step) => [
      at - (120 - step) * 30_000,
      Math.abs(gauge.percent - swing * Math.abs(Math.sin(step / 9) + 0.3 * Math.sin(step * 1.7))),
    ]);
    gauge.samples = [...past, [at, gauge.percent]];
  }
  return result;
}

it.each([
  [360, 'dark'],
  [760, 'light'],
])('shows the gauges and the loss at %i px in the %s theme', async (width, theme) => {
  pc.write('runs/vit/train.log', LOG);
  const { page, frame, problems } = await open({ theme, relay: withAnHour }, { width });
  await frame.getByText('The last 60 min').waitFor();
  expect(await frame.getByRole('region', { name: 'GPU' }).innerText()).toMatch(/97%\s+21\.3 of 24 GB, 71 °C/);
  expect(
    await frame.getByRole('img', { name: /^loss from 2\.\d+ to 0\.\d+ over 5,9\d\d steps$/ }).count(),
  ).toBe(1);
  expect(await frame.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
  expect(await seriousFindings(frame)).toEqual([]);
  expect(problems).toEqual([]);
  await keepScreenshot(page.locator('iframe'), `status-card-${theme}`);
});

it('follows the theme of the host, and goes full screen and back', async () => {
  const { page, frame, setTheme } = await open();
  const background = () => frame.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe('rgb(255, 255, 255)');
  await setTheme('dark');
  await until(async () => (await background()) === 'rgb(28, 29, 33)');
  await frame.getByRole('button', { name: 'Full screen' }).click();
  await page.locator('iframe.fullscreen').waitFor();
  await frame.getByRole('button', { name: 'Leave full screen' }).click();
  await page.locator('iframe.inline').waitFor();
});

it('follows the run while it is in sight, with names as plain text, and rests while it is not', async () => {
  const path = pc.write('runs/<img src=x>/train.log', LOG);
  const { page, frame, calls } = await open({ args: { path } });
  expect(await frame.locator('.path').innerText()).toBe('~/runs/<img src=x>/train.log');
  appendFileSync(path, 'step=6010/20000 loss=nan\n');
  await frame.getByText('Training has diverged').waitFor();

  await page.evaluate(() => (document.body.style.paddingTop = '5000px'));
  await page.waitForTimeout(3000);
  const before = calls.length;
  await page.waitForTimeout(4000);
  expect(calls).toHaveLength(before);
  await page.evaluate(() => (document.body.style.paddingTop = ''));
  await until(() => calls.length > before);
});

it('marks its figures as old, with the cause, once the connector is refused', async () => {
  const own = { url: pc.url, ...(await pc.connect(['pc.observe', 'pc.notify'])) };
  const { frame } = await open({}, { as: own });
  await pc.cli('connectors', 'deny', own.id, 'pc.observe');
  await frame.getByText(/^As of .*pc\.observe/).waitFor();
  expect(await frame.locator('.panels.stale').count()).toBe(1);
});
