import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, statfsSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import { beforeAll, describe, it } from 'vitest';
import { until } from '../../support/homeport.js';
import { startWatching } from '../../support/watches.js';

let pc;
beforeAll(async () => {
  pc = await startWatching({ config: { watches: { timeZone: 'Asia/Kolkata' } } });
});

async function serve(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    answer(response, request.url);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { server, requests, url: `http://127.0.0.1:${server.address().port}` };
}

/** As the owner, who needs no approval. */
const asOwner = async (tool, args) => ({ text: `Watch ${(await pc.owner(tool, args)).id}` });

describe.concurrent('each type of watch', () => {
  it('process: fires when the last of a name stops, and recovers when one is back', async ({ expect }) => {
    const start = () => pc.script('read go # wombat-worker');
    const [first, second] = [start(), start()];
    const watch = await pc.watch({ type: 'process', name: 'wombat-worker' });
    const told = async () =>
      (await pc.owner('read_notifications')).notifications.map(({ message }) => message);
    first.go();
    await until(async () => (await watch.view()).status.includes(`pid ${second.pid}`));
    second.go();
    await until(async () => (await told()).includes('"wombat-worker" has stopped.'));
    const third = start();
    expect(await watch.next()).toBe(`sh (pid ${third.pid}) is running.`);
  });

  it('process: counts a zombie as stopped', async ({ expect }) => {
    const parent = pc.script('sleep 600 & echo $!; exec sleep 601');
    const pid = Number(await once(parent.stdout, 'data'));
    const watch = await pc.watch({ type: 'process', name: 'zombie', pid });
    process.kill(pid);
    expect(await watch.next()).toMatch(/has stopped\.$/);
  });

  it('file: tells of each change, and of a file that goes stale and fresh again', async ({ expect }) => {
    const path = pc.write('backup.tar', 'a');
    const changes = await pc.watch({ type: 'file', name: 'changes', path });
    const stale = await pc.watch({ type: 'file', name: 'stale', path, minutes: 60 });
    utimesSync(path, 1e9, 1e9);
    expect(await changes.next()).toBe('~/backup.tar has changed (1 B).');
    expect(await stale.next()).toMatch(/is stale: unchanged for \d+ days\.$/);
    pc.append('backup.tar', 'b');
    expect(await stale.next()).toBe('~/backup.tar is fresh (2 B).');
    await changes.next();
    rmSync(path);
    expect(await changes.next()).toBe('~/backup.tar has disappeared.');
  });

  it('file: with once, it ends at its first event', async ({ expect }) => {
    const path = pc.write('build.lock', '');
    const watch = await pc.watch({ type: 'file', name: 'lock', path, when: 'disappears', once: true });
    rmSync(path);
    expect(await watch.next()).toBe('~/build.lock does not exist.');
    expect(await watch.view()).toBeUndefined();
  });

  it('command: fires when its output stops matching, and recovers', async ({ expect }) => {
    pc.write('svc/state', 'healthy\n');
    const watch = await pc.watch({
      type: 'command',
      name: 'svc',
      command: 'cat state',
      path: 'svc',
      pattern: '^healthy',
      seconds: 1,
    });
    expect(watch.text).toMatch(/to stop matching/);
    pc.write('svc/state', 'unhealthy\n');
    expect(await watch.next()).toBe('`cat state` does not match /^healthy/.');
    pc.write('svc/state', 'healthy again\n');
    expect(await watch.next()).toBe('`cat state` matches: healthy again');
  });

  it('command: says why it fails, and that it can no longer run', async ({ expect }) => {
    const args = { type: 'command', command: 'cat queue', pattern: 'full', seconds: 1 };
    const watch = await pc.watch({ ...args, name: 'queue' });
    expect(watch.text).toMatch(/It fails: cat: queue: No such file/);
    const path = pc.write('queue', 'empty\n');
    await until(async () => !(await watch.view()).status.includes('fails'));
    rmSync(path);
    expect(await watch.next()).toMatch(/cannot run, and keeps trying\. It fails: cat: queue: No such file/);
  });

  it('command: is refused what run_safe_command is refused, and output too long to judge', async ({
    expect,
  }) => {
    const create = async (command) =>
      (await pc.call('create_status_watch', { type: 'command', command, pattern: 'x' })).text;
    pc.write('svc/.env', 'x=1');
    pc.write('svc/long', 'a line\n'.repeat(100_000));
    expect(await create('cat svc/.env')).toMatch(/credential list/);
    expect(await create('rm svc/state')).toMatch(/^Exit code [1-9]/);
    expect(await create('cat svc/long')).toMatch(/prints too much/);
  });

  it('http: waits for approval, fires on the third failure, and reports only status and time', async ({
    expect,
  }) => {
    let status = 200;
    const { url, requests } = await serve((response) =>
      response.writeHead(status, 'Reason', { 'x-a': 'header' }).end('body'),
    );
    const args = { type: 'http', name: 'site', url: `${url}/health`, seconds: 1 };
    const [, job, id] = /^job (\w+): .* approval (\w+)/.exec(
      (await pc.call('create_status_watch', args)).text,
    );
    expect((await pc.json('approvals')).find((one) => one.id === id).detail).toContain(
      `GET ${url}/health\nevery 1 s`,
    );
    expect(requests).toEqual([]);
    await pc.owner('approve', { id });
    const watch = await pc.watch(args, () => pc.call('get_job', { id: job }));
    status = 503;
    expect(await watch.next()).toMatch(/health has failed 3 times in a row: status 503 in \d+ ms\.$/);
    status = 204;
    expect(await watch.next()).toMatch(/health is up: status 204 in \d+ ms\.$/);
    expect((await pc.call('create_status_watch', args)).text).toMatch(`Watch ${watch.id} already waits`);
  });

  it('http: follows a redirect on its own host only, and counts no answer as a failure', async ({
    expect,
  }) => {
    const other = await serve((response) => response.end());
    const own = await serve((response, path) =>
      response.writeHead(302, { location: path === '/' ? '/next' : other.url }).end(),
    );
    const watch = await pc.watch(
      { type: 'http', name: 'moved', url: own.url, seconds: 1, threshold: 1 },
      asOwner,
    );
    expect((await watch.view()).status).toMatch(
      /status 302 in \d+ ms, a redirect to another host, which is not followed/,
    );
    expect([own.requests.slice(0, 2), other.requests]).toEqual([['/', '/next'], []]);
    own.server.removeAllListeners('request').on('request', ({ socket }) => socket.destroy());
    expect(await watch.next()).toMatch(/no answer \(ECONNRESET\)/);
  });

  it('gpu: fires on heat, memory and idling, and says when the driver fails', async ({ expect }) => {
    const reading = (busy, used, celsius) =>
      pc.write(
        '../gpu',
        `0, GPU-1, 550.1, ${busy}, ${used}, 24576, ${celsius}, 300, 450, 60, Not Active, Not Active, RTX\n`,
      );
    expect((await pc.call('create_status_watch', { type: 'gpu' })).text).toBe('No GPU was found.');
    reading(99, 1000, 60);
    pc.program('nvidia-smi', `#!/bin/sh\ncat ${pc.root}/gpu\n`);
    const watch = (when, more) => pc.watch({ type: 'gpu', name: when, when, seconds: 1, ...more });
    const [hot, memory, idle] = await Promise.all([
      watch('hot'),
      watch('memory'),
      watch('idle', { minutes: 0.03 }),
    ]);
    reading(0, 24_000, 91);
    expect(await hot.next()).toBe('A GPU is too hot. GPU 0: 0% busy, 23.4 of 24 GB, 91 °C');
    expect(await memory.next()).toMatch(/^A GPU's memory is nearly full/);
    expect(await idle.next()).toMatch(/^Every GPU has been idle too long/);
    reading(80, 1000, 86);
    await until(async () => (await hot.view()).status.includes('86 °C'));
    expect((await hot.view()).state).toBe('firing');
    expect(await idle.next()).toMatch(/^A GPU is at work/);
    rmSync(`${pc.root}/gpu`);
    expect(await hot.next()).toMatch(/cannot run, and keeps trying\. nvidia-smi failed/);
  });

  it('disk: fires at once on a disk that is past the threshold, and not on one that has room', async ({
    expect,
  }) => {
    const { blocks, bfree, bavail } = statfsSync(pc.home);
    const used = ((blocks - bfree) / (blocks - bfree + bavail)) * 100;
    const full = await pc.watch({ type: 'disk', name: 'full', path: '~', threshold: used / 2 });
    expect(await full.next()).toMatch(/^Disk of ~ is \d+% full, with [\d.]+ \wB free\.$/);
    const roomy = await pc.watch({ type: 'disk', name: 'roomy', path: '~', threshold: 100 });
    expect((await roomy.view()).state).toBe('ok');
  });

  it('git: tells of a change of branch in a linked working tree', async ({ expect }) => {
    pc.write('repo/a', '');
    const identity = ['-c', 'user.name=A', '-c', 'user.email=a@example.com'];
    const git = (folder, ...args) =>
      execFileSync('git', [...identity, ...args], { cwd: pc.path(folder), env: pc.env });
    git('repo', 'init', '-qb', 'main');
    git('repo', 'commit', '-q', '--allow-empty', '-m', 'One');
    git('repo', 'worktree', 'add', '-q', '../tree', '-b', 'fix');
    const watch = await pc.watch({ type: 'git', name: 'tree', path: 'tree' });
    git('tree', 'commit', '-q', '--allow-empty', '-m', 'Two');
    expect(await watch.next()).toMatch(/new HEAD on branch fix\.\n.*Two$/);
    git('tree', 'switch', '-qc', 'other');
    expect(await watch.next()).toMatch(/^~\/tree went from branch fix to branch other\./);
  });

  it("schedule: fires with its message, in the owner's time zone", async ({ expect }) => {
    const at = new Date(Date.now() + 5.5 * 3_600_000 + 6000);
    const cron = `${at.getUTCSeconds()} ${at.getUTCMinutes()} ${at.getUTCHours()} * * *`;
    const watch = await pc.watch({ type: 'schedule', name: 'tea', cron, message: 'Put the kettle on' });
    expect(await watch.next()).toBe(
      `It is ${at.toISOString().slice(0, 16).replace('T', ' ')}.\nPut the kettle on`,
    );
  });
});
