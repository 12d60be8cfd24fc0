// The live card at 1280×720, over each transport, in Chromium behind the AppBridge host.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { XvfbDesktop } from '../support/desktop/xvfb.js';
import { rpc, startHomeport, until } from '../support/homeport.js';
import { showPattern } from '../support/live/pattern.js';
import { openSocket } from '../support/live/socket-client.js';
import { launchViewer, SIZE, statusOf, videoProcesses, watch, WITHOUT } from '../support/live/watching.js';
import { eventLog, takeoverMs } from './desktop.js';
import { source } from './inputs.js';
import { median, row } from './timing.js';

const WAYS = { WebRTC: {}, WebSocket: WITHOUT.webrtc, JPEG: { ...WITHOUT.webrtc, ...WITHOUT.socket } };
const PAGE = `<body style="margin:80px 60px;font:16px/1.5 sans-serif"><h1>Notes</h1><p id="typed"></p><p>${source(200_000)}</p>`;
const loopbackBytes = () => Number(/lo: *(\d+)/.exec(readFileSync('/proc/net/dev', 'utf8'))[1]);

/** Runs in the card: notes when it got its ticket, when its state changed, and how many frames it showed. */
function instrument() {
  window.times = {};
  window.painted = 0;
  addEventListener(
    'message',
    ({ data }) => data.method?.endsWith('tool-result') && (times.result = Date.now()),
  );
  new MutationObserver(([{ target }]) => (times[target.dataset.state] ??= Date.now())).observe(document, {
    subtree: true,
    attributeFilter: ['data-state'],
  });
  const contexts = CanvasRenderingContext2D.prototype;
  const apply = (...call) => ++window.painted && Reflect.apply(...call);
  contexts.drawImage = new Proxy(Reflect.get(contexts, 'drawImage'), { apply });
}

/** Runs in the card. */
function framesShown() {
  const quality = document.querySelector('video')?.getVideoPlaybackQuality();
  return quality ? quality.totalVideoFrames - quality.droppedVideoFrames : window.painted;
}

/** Runs on the desktop. */
async function scrollFor(ms) {
  const [from, startedAt] = [scrollY, performance.now()];
  for (let now = startedAt; now < startedAt + ms; now = await new Promise(requestAnimationFrame))
    scrollTo(0, from + Math.round((now - startedAt) * 0.3));
}

/** Ten seconds of typing, reading, scrolling and turning the page. */
async function ordinaryWork(page) {
  await page.evaluate(() => scrollTo(0, 0));
  for (const letter of 'Thirty characters, typed here.')
    await Promise.all([
      page.evaluate((more) => document.getElementById('typed').append(more), letter),
      sleep(100),
    ]);
  for (let round = 0; round < 2; round++) {
    await page.evaluate(scrollFor, 1000).then(() => sleep(1250));
    await page.evaluate(() => scrollBy(0, 700)).then(() => sleep(1250));
  }
}

/** Kilobits a second on loopback, percent of a core on the PC, and frames a second, while `work` runs. */
async function costOf({ pc, frame }, work) {
  const read = async () => {
    const own = [...statusOf(pc.child.pid), ...Object.values(videoProcesses(pc.child.pid))];
    const cpuMs = own.reduce((sum, each) => sum + (each?.cpuMs ?? 0), 0);
    return [await frame.evaluate(framesShown), performance.now(), loopbackBytes(), cpuMs];
  };
  const before = await read();
  await work();
  const [frames, ms, bytes, cpuMs] = (await read()).map((value, index) => value - before[index]);
  return { kbits: (bytes * 8) / ms, cpu: (100 * cpuMs) / ms, fps: (1000 * frames) / ms };
}

async function delayMs(frame, pattern, samples) {
  const delays = [];
  for (let sample = 0; sample < samples; sample++) {
    const seen = frame.evaluate(async () => {
      const old = window.readPattern();
      while ([old, undefined].includes(window.readPattern())) await new Promise(requestAnimationFrame);
      return Date.now();
    });
    await sleep(200 + 7 * sample);
    const drawnAt = Date.now();
    await pattern.advance();
    delays.push((await seen) - drawnAt);
  }
  return median(delays);
}

async function measure(name, { pc, browser, page, pattern, jpegKbits }) {
  const { before, ...options } = WAYS[name];
  const target = (words, isMet) => name !== 'JPEG' && [words, isMet];
  await pc.call('start_desktop_control');
  const card = await watch(browser, pc, {
    ...options,
    before: [instrument, before],
  });
  const { frame } = card;
  await card.uses(name);
  await card.sees(pattern);
  await sleep(4000);
  const still = await costOf({ pc, frame }, () => sleep(9000));
  const delay = await delayMs(frame, pattern, 21);
  const scrolling = await costOf({ pc, frame }, () => page.evaluate(scrollFor, 6000));
  const work = await costOf({ pc, frame }, () => ordinaryWork(page));
  await frame.evaluate(() => delete window.times.line);
  const stoppedAt = Date.now();
  await pc.call('stop_desktop_control');
  const endMs = (await until(() => frame.evaluate(() => window.times.line))) - stoppedAt;
  await card.page.close();

  row(`${name}: scrolling`, { Homeport: scrolling.fps }, 'fps', target('30 fps', scrolling.fps >= 30));
  row('Its CPU on the PC', { Homeport: scrolling.cpu }, '%');
  row('From screen to viewer', { Homeport: delay }, 'ms', target('under 100 ms', delay < 100));
  const quarter = target('at most a quarter', work.kbits <= jpegKbits / 4);
  row('Ordinary work', { Homeport: work.kbits, 'JPEG at 8 fps': jpegKbits }, 'kbit/s', quarter);
  row('A still screen', { Homeport: still.kbits }, 'kbit/s', ['under 50 kbit/s', still.kbits < 50]);
  row('Its CPU on the PC', { Homeport: still.cpu }, '%', ['under 5%', still.cpu < 5]);
  row('From a stop until the picture is gone', { Homeport: endMs }, 'ms', ['within 200 ms', endMs < 200]);
}

async function firstPictureMs({ pc, browser }) {
  const card = await watch(browser, pc, { tool: 'start_desktop_control', before: instrument });
  const { result, live } = await until(() => card.frame.evaluate(() => window.times.live && window.times));
  await pc.call('stop_desktop_control');
  await card.page.close();
  return live - result;
}

/** As in the desktop group, with video of a screen that keeps changing. */
async function worstTakeoverMs({ pc, desktop, pattern }) {
  const events = await eventLog(desktop);
  const changing = setInterval(() => void pattern.advance(), 16);
  async function call(tool, args) {
    if (tool === 'type_text') {
      const shown = await (await rpc(pc.url, pc.token, 'tools/call', { name: 'show_live_view' })).json();
      const viewer = await openSocket(pc, { ticket: shown.result._meta.live.ticket, viewer: 'bench' });
      viewer.confirms = true;
      await until(() => viewer.frames.length > 5);
    }
    return (await pc.call(tool, args)).text;
  }
  const delays = [];
  while (delays.length < 20) delays.push(await takeoverMs({ pc, desktop, ours: { call }, events }));
  clearInterval(changing);
  return Math.max(...delays);
}

export async function liveView() {
  const desktop = await new XvfbDesktop().start(SIZE);
  const pc = await startHomeport({ scopes: ['pc.desktop'], env: desktop.variables });
  const [page, browser] = [
    await desktop.page('Notes', PAGE, { fullScreen: true }),
    await launchViewer(pc.env),
  ];
  const jpegKbits = ((await page.screenshot({ type: 'jpeg', quality: 60 })).length * 8 * 8) / 1000;
  const rig = { pc, desktop, browser, page, jpegKbits, pattern: await showPattern(desktop) };

  const firsts = [];
  while (firsts.length < 7) firsts.push(await firstPictureMs(rig));
  const first = median(firsts);
  row('Live card: first picture', { Homeport: first }, 'ms', ['within 500 ms', first < 500]);
  for (const name of Object.keys(WAYS)) await measure(name, rig);
  await Promise.all([browser.close(), page.close()]);
  const worst = await worstTakeoverMs(rig);
  row('Takeover while video runs, worst of 20', { Homeport: worst }, 'ms', ['under 20 ms', worst < 20]);
  rig.pattern.close();
  await pc.stop();
  await desktop.close();
}
