// The console's web app in Chromium at a phone's size, up to the frame that shows the answer.
import { gzipSync } from 'node:zlib';
import { ClaudeTranscript } from '../support/agents/transcripts.js';
import { startWithControl } from '../support/approvals.js';
import { launchBrowser } from '../support/browser.js';
import { pairedConsole, PHONE } from '../support/console/page.js';
import { fillLedger } from './console.js';
import { median, row } from './timing.js';

const ANSWER =
  'The **loader** reshuffles:\n\n- at every epoch\n- in `data.py`\n\n```python\nshuffle = False\n```\n\n';

/** Runs in the page. Leaves the time of the first frame in which an element holds the words. */
function watchFor([selector, words]) {
  window.shownAt = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (![...document.querySelectorAll(selector)].some((each) => each.textContent.includes(words))) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
    });
    observer.observe(document.body, { childList: true, subtree: true, characterData: true });
  });
}

async function time(work, mostMs, { page }, { prepare, act, shows }) {
  const times = [];
  for (let round = 0; round < 9; round++) {
    await prepare();
    await page.evaluate(watchFor, shows);
    const startedAt = Date.now();
    await act();
    times.push((await page.evaluate(() => window.shownAt)) - startedAt);
  }
  row(work, { Homeport: median(times), 'the first time': times[0] }, 'ms', [
    `${mostMs} ms`,
    median(times) <= mostMs,
  ]);
}

/** A freshly loaded page has neither the screen's code nor an earlier answer. */
function opening(app, place, shows) {
  const prepare = async () => {
    await app.go('/approvals');
    await app.page.reload();
    await app.sees('Nothing waits for you');
  };
  return { prepare, act: () => app.go(place), shows };
}

async function firstScreen(app) {
  await app.page.reload();
  await app.sees('Pause all chats');
  const loaded = await app.page.evaluate(() =>
    performance.getEntriesByType('resource').map(({ name }) => name),
  );
  let bytes = 0;
  for (const url of [...loaded.filter((name) => name.endsWith('.js')), new URL('/sw.js', app.page.url())])
    bytes += gzipSync(await (await fetch(url)).arrayBuffer()).length;
  row('Console app: gzipped script for the first screen', { Homeport: bytes / 1024 }, 'KB', [
    '100 KB',
    bytes < 100_000,
  ]);
}

export async function consoleApp() {
  const pc = await startWithControl({ config: { limits: { approvalsPerHour: 10_000 } } });
  const session = new ClaudeTranscript(pc.home, { time: Date.now() - 86_400_000 });
  for (let turn = 1; turn <= 5000; turn++) session.turn(`Question ${turn}.`, `${ANSWER}Answer ${turn}.`);
  session.save();
  const browser = await launchBrowser(pc.env);
  const app = await pairedConsole(browser, pc, PHONE);
  await pc.json('sessions');
  await firstScreen(app);

  await app.go('/approvals');
  const clear = async () => {
    for (const { id } of await pc.json('approvals'))
      await pc.json('reject', id).then(() => app.button('Done').click());
    await app.sees('Nothing waits for you');
  };
  await time("Console app: from a chat's call to its approval on screen", 100, app, {
    prepare: clear,
    act: () => pc.ask('run_command', { command: 'echo timed' }),
    shows: ['.approval pre', 'echo timed'],
  });
  await clear();
  await time(
    'Console app: open a session of 10,000 messages',
    300,
    app,
    opening(app, `/sessions/${session.id}`, ['.said', 'Answer 5000.']),
  );

  await pc.json('config', 'set', 'console.port', new URL(app.page.url()).port);
  await pc.stop();
  fillLedger(pc, 1_000_000);
  await pc.start();
  await time(
    'Console app: open an audit log of a million records',
    300,
    app,
    opening(app, '/activity/audit', ['.row', 'search_files']),
  );
  await browser.close();
  await pc.stop();
}
