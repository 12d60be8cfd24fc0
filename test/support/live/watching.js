// The live card in Chromium, watching a desktop of the test's own.
import { readdirSync, readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { launchBrowser } from '../browser.js';
import { showCard } from '../card-host.js';
import { until } from '../homeport.js';
import { installReader, STRIP } from './pattern.js';

export const SIZE = { width: 1280, height: 720 };

export function launchViewer(env) {
  const isAlone = Object.values(networkInterfaces())
    .flat()
    .every(({ internal }) => internal);
  if (!isAlone) throw new Error('WebRTC is tested only where there is no network. Run: npm run test:live');
  return launchBrowser(env, ['--allow-loopback-in-peer-connection']);
}

/** Ways to deny the card a transport, as options for `watch`. */
export const WITHOUT = {
  webrtc: { before: () => delete window.RTCPeerConnection },
  socket: { connectDomains: () => [] },
};

/** Shows the card for `tool`. `before` runs in the page before the card does. */
export async function watch(browser, connector, options = {}) {
  const { tool = 'show_live_view', width = 760, monitorWidth = SIZE.width, before, ...rest } = options;
  const page = await browser.newPage({ viewport: { width, height: 720 }, deviceScaleFactor: options.scale });
  // With no interface but loopback, Chromium gathers an address only for a page that may use the camera.
  await page.context().grantPermissions(['camera', 'microphone']);
  await page.addInitScript(installReader, [STRIP, monitorWidth]);
  for (const script of [before].flat().filter(Boolean)) await page.addInitScript(script);
  const card = await showCard(page, connector, tool, rest);
  const { frame } = card;
  return {
    ...card,
    page,
    text: () => frame.locator('main').innerText(),
    /** Waits until the picture comes by this transport. */
    uses: (name) => frame.locator('.transport', { hasText: name }).waitFor({ timeout: 45_000 }),
    /** Changes the pattern, and waits until the picture has it. */
    async sees(pattern) {
      const number = await pattern.advance();
      await until(async () => (await frame.evaluate(() => window.readPattern())) === number, 30_000);
      return true;
    },
  };
}

export function statusOf(pid) {
  try {
    const [state, parent, ...rest] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
    const words = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
    const cpuMs = (Number(rest[9]) + Number(rest[10])) * 10;
    return state === 'Z' ? [] : [{ pid: Number(pid), parent: Number(parent), words, cpuMs }];
  } catch {
    return [];
  }
}

/** The gateway's video process and its ffmpeg, where they run. */
export function videoProcesses(gatewayPid) {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(statusOf);
  const video = all.find(({ parent, words }) => parent === gatewayPid && words.includes('video'));
  return { video, ffmpeg: all.find(({ parent }) => parent === video?.pid) };
}
