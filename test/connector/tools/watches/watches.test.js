import { execFileSync } from 'node:child_process';
import { renameSync, rmSync, truncateSync } from 'node:fs';
import { beforeAll, describe, it } from 'vitest';
import { pairDevice } from '../../../support/device.js';
import { until } from '../../../support/homeport.js';
import { startPushService } from '../../../support/push-service.js';
import { startWatching } from '../../../support/watches.js';

const TRAINING = String.raw`
exec >vit.log 2>&1
bar() { printf '\rEpoch 3:  %d%%|###       | %d/1000 [00:%02d<00:40, 20.00it/s, loss=0.%d]' $(($1/10)) $1 $(($1/20)) $((900-$1)); }
for step in 100 200 300; do bar $step; done
read go
bar 412
printf '\nTraceback (most recent call last):\n  File "train.py", line 88, in step\n    loss.backward()\n'
echo 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB'
exit 1`;

let pc;
let push;
beforeAll(async () => {
  push = await startPushService();
  pc = await startWatching({ config: { console: { pushOrigins: [push.origin] } } });
  return () => push.close();
});

describe.concurrent('watches', () => {
  it('pushes once, with the error and the last step, when a training job dies out of memory', async ({
    expect,
  }) => {
    await pairDevice(pc, { push });
    const script = pc.script(TRAINING);
    const job = await pc.watchJob({ name: 'vit', profile: 'training', pid: script.pid, logPath: 'vit.log' });
    script.go();
    const { message } = await push.saying('vit:');
    expect(message.body).toMatch(/Training ran out of memory[^]*CUDA out of memory[^]*step 412\/1000/);
    expect(await job.told()).toHaveLength(1);
    expect(await job.view()).toBeUndefined();
    expect((await pc.call('list_status_watches', { ended: true })).text).toMatch(/\[ended\] vit: .*step 412/);
  });

  it('does not take "0 errors" for a failure', async ({ expect }) => {
    const script = pc.script('exec >tsc.log; echo compiling; read go; echo "Found 0 errors. 2 warnings"');
    const job = await pc.watchJob({ name: 'tsc', profile: 'build', pid: script.pid, logPath: 'tsc.log' });
    script.go();
    expect(await job.next()).toBe('It finished.\nFound 0 errors. 2 warnings');
  });

  it('tells when a process stops, and then removes itself', async ({ expect }) => {
    const script = pc.script('read go');
    const watch = await pc.watch({ type: 'process', name: 'shell', pid: script.pid });
    script.go();
    expect(await watch.next()).toBe(`sh (pid ${script.pid}) has stopped.`);
    expect(await watch.view()).toBeUndefined();
  });

  it('reports new lines only, counts repeats, and follows rotation and truncation', async ({ expect }) => {
    const log = pc.write('app.log', 'ERROR old\n');
    const watch = await pc.watch({ type: 'log', name: 'app', path: 'app.log', pattern: 'ERROR' });
    expect(watch.text.replace(watch.id, 'ID')).toMatchInlineSnapshot(`
      "Watch ID waits for a line that matches /ERROR/ in ~/app.log. Its events notify the user.
      Now: ~/app.log holds 10 B."
    `);
    pc.append('app.log', 'ERROR db 1\nfine\nERROR db 2\nERROR db 3\n');
    renameSync(log, `${log}.1`);
    pc.write('app.log', 'ERROR in the new file\n');
    expect(await watch.next()).toBe('~/app.log: ERROR db 1\n[3 events in all since the last notification]');
    expect(await watch.next()).toBe('~/app.log: ERROR in the new file');
    truncateSync(log);
    pc.append('app.log', 'ERROR after truncation, and longer than before\n');
    expect(await watch.next()).toBe('~/app.log: ERROR after truncation, and longer than before');
  });

  it("never matches a secret's characters", async ({ expect }) => {
    const token = ['ghp', 'Zq8Lm3Xv7Rt2Kp9Wn4Yb6Hc1Jd5Fg0Ss8Aa2'].join('_');
    pc.write('secret.log', '');
    const watch = await pc.watch({ type: 'log', name: 'guess', path: 'secret.log', pattern: 'Zq8|sentinel' });
    pc.append('secret.log', `using ${token.slice(0, 9)}\x1b[0m${token.slice(9)}\nsentinel ${token}\n`);
    expect(await watch.next()).toBe('~/secret.log: sentinel [redacted]');
  });

  it('fires when a file appears, and recovers when it goes', async ({ expect }) => {
    const watch = await pc.watch({ type: 'file', name: 'model', path: 'out/model.pt', when: 'appears' });
    const path = pc.write('out/model.pt', '');
    expect(await watch.next()).toBe('~/out/model.pt exists (0 B).');
    expect((await pc.call('get_digest')).text).toMatch(/Watch "model": fired .*exists/);
    rmSync(path);
    expect(await watch.next()).toBe('~/out/model.pt does not exist.');
  });

  it('tells of a new commit', async ({ expect }) => {
    pc.write('shop/a', '');
    const identity = ['-c', 'user.name=A', '-c', 'user.email=a@example.com'];
    const git = (...args) =>
      execFileSync('git', [...identity, ...args], { cwd: pc.path('shop'), env: pc.env });
    git('init', '-qb', 'main');
    const watch = await pc.watch({ type: 'git', name: 'shop', path: 'shop' });
    git('commit', '-q', '--allow-empty', '-m', 'Open the shop');
    expect(await watch.next()).toMatch(/^~\/shop has a new HEAD on branch main\.\n\w{10} .*: Open the shop$/);
  });

  it('refuses at creation what could never work, with the cause', async ({ expect }) => {
    pc.write('.env', 'A=1');
    const refused = [
      { type: 'log', path: 'a.log', pattern: '(' },
      { type: 'log', path: 'a.log' },
      { type: 'log', path: '.env', pattern: 'A' },
      { type: 'log', path: 'nowhere/a.log', pattern: 'A' },
      { type: 'log', path: 'a.log', cron: '* * * * *' },
      { type: 'file', path: 'a.log', when: 'grows' },
      { type: 'schedule', cron: '61 * * * *' },
      { type: 'schedule', cron: '0 0 30 2 *' },
      { type: 'http', url: 'localhost:3000' },
      { type: 'process', pid: 2 ** 30 },
    ];
    const answers = await Promise.all(refused.map((args) => pc.call('create_status_watch', args)));
    expect(answers.every(({ isError }) => isError)).toBe(true);
    expect(answers.map(({ text }) => text).join('\n')).toMatchInlineSnapshot(`
      "The pattern cannot be used: missing closing ): \`(\`. It is a regular expression, without look-around or back-references.
      A log watch needs a pattern, or the minutes of silence after which it fires.
      ~/.env is on the credential list, which no tool reads. Only the owner can open it, at the PC.
      ~/nowhere does not exist. list_directory shows what does.
      Bad arguments. The log watch takes: path, pattern, minutes, encoding. Unrecognized key: "cron".
      Bad arguments. The file watch takes: path, when, minutes. when: Invalid option: expected one of "changes"|"appears"|"disappears"|"stale".
      "61 * * * *" is not a cron line: Invalid value for minute: 61. Write minute, hour, day, month and weekday, as in: 0 9 * * 1-5
      "0 0 30 2 *" names a time that never comes.
      Bad arguments. The http watch takes: url, threshold, seconds. url: must be a whole URL that starts with http:// or https://.
      No process with pid 1073741824 is running, so nothing is watched. list_processes shows what runs."
    `);
  });

  it("keeps a connector's watches its own, within its scopes, and ends them with it", async ({ expect }) => {
    const other = await pc.connect(['pc.notify'], 'other');
    const mine = await pc.watch({ type: 'schedule', name: 'mine', cron: '0 9 1 1 *' });
    const refusal = await other.call('create_status_watch', { type: 'file', path: 'a' });
    expect(refusal.text).toMatch(/needs the pc\.observe scope/);
    expect((await other.call('remove_status_watch', { id: mine.id })).text).toMatch(/^You have no watch/);
    const theirs = await pc.watch({ type: 'schedule', name: 'theirs', cron: '0 9 1 1 *' }, other.call);
    expect((await other.call('list_status_watches')).text).toMatch(
      /^1 watch\.\n\w+ \[ok\] theirs: .* Next at \d{4}-01-01 09:00/,
    );
    await pc.owner('revoke_connector', { id: other.id });
    await until(async () => !(await theirs.view()));
    expect((await pc.call('remove_status_watch', { id: mine.id })).text).toMatch(/^Removed watch/);
  });
});
