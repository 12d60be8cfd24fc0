// What watches cost at rest, how soon they notice, and what a fast log does to other calls.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawnChild, stopChild } from '../support/homeport.js';
import { procFile } from '../support/process-tree.js';
import { startWatching } from '../support/watches.js';
import { median, race, row } from './timing.js';

const FEW = { samples: 9, warm: 2 };
/** One round of the slow checks, and of storing the positions. */
const REST_MS = 60_000;
/** Longer than the scanner's thread outlives its work. */
const SETTLE_MS = 40_000;

/** Node may take so long to give back what a start or a burst has left, which would hide as much growth. */
const COLLECT_MS = 130_000;

/** Without the pages of Node itself, which the system may drop at any time and so hide growth. */
const megabytes = (pid) => Number(/RssAnon:\s+(\d+)/.exec(procFile(`${pid}/status`))[1]) / 1024;
const cpuMs = (pid) => {
  const fields = procFile(`${pid}/stat`).split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10;
};

async function atRest(pc) {
  const { pid } = pc.child;
  const script = pc.script('read go');
  for (let n = 0; n < 200; n++) await pc.call('list_directory', { path: '~' });
  await sleep(COLLECT_MS);
  const before = megabytes(pid);
  const kinds = [
    (n) => ({ type: 'log', path: pc.write(`rest/${n}.log`, 'started\n'), pattern: 'ERROR|FATAL' }),
    (n) => ({ type: 'log', path: pc.write(`rest/${n}.log`, 'started\n'), minutes: 60 }),
    (n) => ({ type: 'file', path: `rest/${n}.done`, when: 'appears' }),
    () => ({ type: 'process', pid: script.pid }),
  ];
  const ids = [];
  for (let n = 0; n < 200; n++) ids.push((await pc.watch({ name: `rest ${n}`, ...kinds[n % 4](n) })).id);
  const peak = megabytes(pid) - before;
  await sleep(SETTLE_MS);
  const start = cpuMs(pid);
  await sleep(REST_MS);
  const [share, extra] = [((cpuMs(pid) - start) / REST_MS) * 100, megabytes(pid) - before];
  row('200 idle watches, CPU', { Homeport: share }, '% of a core', ['under 1%', share < 1]);
  row('200 idle watches, extra memory', { Homeport: extra, 'while a log is read': peak }, 'MB', [
    'under 20 MB',
    extra < 20,
  ]);
  const list = await race(
    { Homeport: async () => (await pc.call('list_status_watches')).text },
    /^200 watches/,
    FEW,
  );
  row('`list_status_watches`, 200 watches', list, 'ms');
  row(
    '`homeport watches`, 200 watches',
    await race({ Homeport: async () => (await pc.cli('watches')).stdout }, /^200/, FEW),
    'ms',
  );
  const times = [];
  for (const id of ids) {
    const startedAt = performance.now();
    await pc.call('remove_status_watch', { id });
    times.push(performance.now() - startedAt);
  }
  row('`remove_status_watch`', { Homeport: median(times) }, 'ms');
}

/** From the happening to the time stored with its notification. */
async function noticing(pc) {
  const cases = {
    async 'A matching line'(name) {
      const watch = await pc.watch({
        type: 'log',
        name,
        path: pc.write(`${name}.log`, ''),
        pattern: 'ERROR',
        once: true,
      });
      return [watch, () => pc.append(`${name}.log`, 'ERROR now\n')];
    },
    async 'An exit'(name) {
      const script = pc.script('read go');
      return [await pc.watch({ type: 'process', name, pid: script.pid }), script.go];
    },
    async "A job's end, with its verdict,"(name) {
      const script = pc.script(`exec >${name}.log; read go; echo 'a.c:1:1: error: no'`);
      return [await pc.watchJob({ name, pid: script.pid, logPath: `${name}.log` }), script.go];
    },
  };
  for (const [index, [what, prepare]] of Object.entries(cases).entries()) {
    const [delays, creations] = [[], []];
    for (let n = 0; n < 10; n++) {
      const createdAt = performance.now();
      const [watch, happen] = await prepare(`notice-${index}-${n}`);
      creations.push(performance.now() - createdAt);
      await sleep(100 + n * 50);
      const at = Date.now();
      happen();
      await watch.next();
      delays.push(
        Date.parse((await pc.owner('read_notifications', { limit: 1 })).notifications[0].time) - at,
      );
    }
    const worst = Math.max(...delays);
    const times = { Homeport: worst, median: median(delays), 'creating the watch': median(creations) };
    row(`${what} is noticed, slowest of 10`, times, 'ms', ['within a second', worst < 1000]);
  }
}

const WRITER = String.raw`
  const fs = require('node:fs');
  const line = (n) => '2027-01-02T09:00:00.123Z INFO worker-' + (n % 7) + ' handled id=' + n * 7919 + ' path=/api/items/' + n + ' status=200 errors=0\n';
  const block = Buffer.from(Array.from({ length: 2000 }, (_, n) => line(n)).join(''));
  const [fd, start] = [fs.openSync(process.argv[1], 'a'), Date.now()];
  let written = 0;
  setInterval(() => {
    while (written < ((Date.now() - start) / 1000) * 20 * 2 ** 20) written += fs.writeSync(fd, block);
    if (Date.now() - start < 10000) return;
    fs.writeSync(fd, 'FATAL the end\n');
    process.exit();
  }, 10);`;

async function fastLog(pc) {
  pc.write('small.txt', 'a line of text\n'.repeat(270));
  const read = { Homeport: async () => (await pc.call('read_file', { path: 'small.txt' })).text };
  await race(read, /a line/, { samples: 200 });
  const usual = (await race(read, /a line/, { samples: 300 })).Homeport;
  const path = pc.write('fast.log', '');
  const watch = await pc.watch({
    type: 'log',
    name: 'fast',
    path,
    pattern: String.raw`\b(ERROR|FATAL)\b`,
    once: true,
  });
  const writer = spawnChild(process.execPath, ['-e', WRITER, path], { stdio: 'ignore' });
  const ended = once(writer, 'exit').then(() => Date.now());
  const times = [];
  while (writer.exitCode === null) {
    times.push((await race(read, /a line/, { samples: 1, warm: 0 })).Homeport);
    await sleep(5);
  }
  await watch.next(120_000);
  const lag =
    Date.parse((await pc.owner('read_notifications', { limit: 1 })).notifications[0].time) - (await ended);
  const loaded = median(times);
  row('Read 4 KB while a log grows by 20 MB/s', { Homeport: loaded, usual }, 'ms', [
    'within twice the usual',
    loaded < 2 * usual,
  ]);
  row('Its last line is noticed, after 200 MB', { Homeport: lag }, 'ms', ['within a second', lag < 1000]);
  rmSync(path);
}

export async function watches() {
  const pc = await startWatching({ config: { limits: { callsPerMinute: 100_000_000 } } });
  for (const measure of [atRest, noticing, fastLog]) await measure(pc);
  await stopChild(pc.child);
}
