import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DatabaseSync } from '@photostructure/sqlite';
import { afterEach, expect, it, vi } from 'vitest';
import { Homeport, until } from '../../support/homeport.js';
import { startInProcess } from '../../support/in-process.js';
import { startWatching, WATCHER_SCOPES, withWatching } from '../../support/watches.js';

afterEach(() => vi.useRealTimers());

const onState = (pc, sql, ...values) => {
  const db = new DatabaseSync(join(pc.state, 'state.db'), { timeout: 5000 });
  db.prepare(sql).run(...values);
  db.close();
};

it('is not fooled by a pid that another process has taken', () => {
  const script = fileURLToPath(new URL('../../support/reused-pid.js', import.meta.url));
  const namespace = ['--map-root-user', '--pid', '--kill-child', '--mount-proc'];
  const { pids, events } = JSON.parse(
    execFileSync('unshare', [...namespace, process.execPath, script], { encoding: 'utf8' }),
  );
  expect(pids[1]).toBe(pids[0]);
  expect(events.sort()).toEqual([
    `sleep (pid ${pids[0]}) has ended. With no log, how it went is not known.`,
    `sleep (pid ${pids[0]}) has stopped.`,
  ]);
});

it('keeps its place when a notification cannot be stored, and tells once when it can', async () => {
  const pc = await startWatching();
  const watch = await pc.watch({ type: 'log', name: 'app', path: pc.write('app.log', ''), pattern: 'ERROR' });
  onState(
    pc,
    "CREATE TRIGGER full BEFORE INSERT ON notifications BEGIN SELECT RAISE(FAIL, 'disk full'); END",
  );
  pc.append('app.log', 'ERROR once\n');
  await until(
    () =>
      existsSync(join(pc.state, 'gateway.log')) &&
      readFileSync(join(pc.state, 'gateway.log'), 'utf8').includes('disk full'),
  );
  await pc.stop();
  onState(pc, 'DROP TRIGGER full');
  await pc.start();
  expect(await watch.next()).toBe('~/app.log: ERROR once');
  expect(await watch.told()).toHaveLength(1);
});

it('after a sleep, runs a missed schedule once and gives what was silent time to speak', async () => {
  const pc = withWatching(await startInProcess());
  Object.assign(pc, await pc.connect(WATCHER_SCOPES));
  const path = pc.write('beat.log', 'beat\n');
  const quiet = await pc.watch({ type: 'log', name: 'beat', path, minutes: 30 });
  const hourly = await pc.watch({
    type: 'schedule',
    name: 'hourly',
    cron: `${(new Date().getMinutes() + 30) % 60} * * * *`,
  });
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 8 * 3_600_000, shouldAdvanceTime: true });
  expect(await hourly.next()).toMatch(/^It was due at .*, 7 h \d+ min ago/);
  utimesSync(path, new Date(), new Date());
  pc.write('marker', '');
  await (await pc.watch({ type: 'file', name: 'marker', path: 'marker', when: 'appears' })).next();
  expect([await quiet.told(), (await hourly.told()).length]).toEqual([[], 1]);
});

it("is suspended by a pause, bound by the folders of the moment, and ended by a scope's loss", async () => {
  const pc = await startWatching();
  const path = pc.write('../srv/app.log', '');
  await pc.json('folders', 'add', join(pc.root, 'srv'));
  const args = { type: 'log', path, pattern: 'ERROR' };
  const watch = await pc.watch({ ...args, name: 'chat' });
  await pc.owner('create_status_watch', { ...args, name: 'own' });
  await pc.json('pause');
  pc.append('../srv/app.log', 'ERROR in the pause\n');
  await until(async () => (await pc.told('own')).length > 0);
  expect([await watch.told(), (await watch.view()).state]).toEqual([[], 'paused']);
  await pc.json('resume');
  expect(await watch.next()).toMatch(/ERROR in the pause$/);

  await pc.json('folders', 'remove', join(pc.root, 'srv'));
  pc.append('../srv/app.log', 'ERROR unshared\n');
  expect(await watch.next()).toMatch(/cannot run, and keeps trying\. .* is outside the shared folders/);
  await pc.json('connectors', 'deny', pc.id, 'pc.observe');
  expect((await pc.cli('notifications')).stdout).toMatch(/1 watch ended, because test lost a scope/);
  expect(await watch.view()).toBeUndefined();

  await pc.stop();
  const counted = (await pc.audit())
    .filter(({ action }) => action === 'counted')
    .flatMap(({ args: counts }) => Object.keys(counts));
  expect(counted).toContain(`log watch checks for ${pc.id}`);
});

it('allows 200 watches a connector, pages their list, and keeps to the limit in all', async () => {
  const pc = await startWatching({ config: { limits: { watches: 201 } } });
  const create = (n, { call } = pc) => call('create_status_watch', { type: 'file', path: `f${n}` });
  for (let n = 0; n < 190; n++) await create(n);
  const racing = await Promise.all(Array.from({ length: 20 }, (_, n) => create(190 + n)));
  expect(racing.filter(({ isError }) => isError).map(({ text }) => text)).toEqual(
    Array(10).fill('You already have 200 watches (limits.watchesPerConnector). Remove one first.'),
  );
  expect((await pc.call('list_status_watches')).text).toMatch(
    /^200 watches\.\n[^]*\[180 more\. Continue with skip: 20\.\]$/,
  );
  const other = await pc.connect(WATCHER_SCOPES, 'other');
  await create(0, other);
  expect((await create(1, other)).text).toMatch(/^This PC already has 201 watches/);
});

it('keeps the PC awake while a watched job runs, if the owner asks, and says when it cannot', async () => {
  const pc = await startWatching();
  const noted = join(pc.root, 'inhibitor');
  pc.program('systemd-inhibit', `#!/bin/sh\necho $$ "$@" >${noted}\nshift 3\nexec "$@"\n`);
  const script = pc.script('read go');
  await pc.watchJob({ name: 'render', pid: script.pid });
  expect(existsSync(noted)).toBe(false);
  await pc.json('config', 'set', 'watches.keepAwake', 'true');
  const [pid, what] = (await until(() => existsSync(noted) && readFileSync(noted, 'utf8'))).split(' ');
  expect(what).toBe('--what=sleep');
  script.go();
  await until(() => !existsSync(`/proc/${pid}`));

  pc.program('systemd-inhibit', '#!/bin/sh\necho "Failed to inhibit: Access denied" >&2; exit 1\n');
  await pc.watchJob({ name: 'render', pid: pc.script('read go').pid });
  await until(async () => /cannot be kept awake.*Access denied/.test((await pc.cli('notifications')).stdout));
});

it('is added, listed and removed at the command line, also while the gateway is down', async () => {
  const pc = withWatching(new Homeport());
  pc.write('logs/app.log', '');
  const add = [
    'watches',
    'add',
    'log',
    '--path',
    'logs/app.log',
    '--pattern',
    '-1$',
    '--name',
    'cli',
    '--once',
  ];
  expect((await pc.cli(...add)).stdout).toMatch(/^Watch \w+ waits for a line[^]*The gateway is not running/);
  const { id } = await pc.json(
    'watches',
    'add',
    'job',
    '--name',
    'job',
    '--log-path',
    'logs/app.log',
    '--minutes',
    '5',
  );
  expect((await pc.cli('watches', 'add', 'log', '--url', 'x')).stderr).toMatch(/unknown option '--url'/);
  expect((await pc.cli('watches', 'add', 'disk', '--threshold', '90%')).stderr).toMatch(/must be a number/);
  expect((await pc.cli('watches', 'add', 'gpu', '--help')).stdout).toMatch(/--when <choice>[^]*Example:/);
  expect((await pc.json('watches')).map(({ name }) => name)).toEqual(['job', 'cli']);
  expect(await pc.json('watches', 'remove', id)).toEqual({ id });
  execFileSync('sh', ['-c', 'echo code -1 >>logs/app.log'], { cwd: pc.home });
  await pc.start();
  await until(async () => (await pc.told('cli')).length > 0);
  expect((await pc.cli('watches', '--ended')).stdout).toMatch(/\[ended\] cli: .*code -1/);
});
