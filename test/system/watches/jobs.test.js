import { once } from 'node:events';
import { utimesSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { until } from '../../support/homeport.js';
import { startWatching } from '../../support/watches.js';

let pc;
beforeAll(async () => {
  pc = await startWatching();
});

const TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\n    go()\n';
const steps = (from, to, loss = (step) => (2 - step / 100).toFixed(3)) =>
  Array.from({ length: to - from + 1 }, (_, n) => `step ${from + n}/100 loss=${loss(from + n)}\n`).join('');

/** A job that prints `output` to its log when it is told to, and ends. */
async function started(name, output, args = {}, { first = 'starting', redirect = '>' } = {}) {
  pc.write(`${name}.txt`, output);
  const script = pc.script(
    `exec 3>&1 ${redirect}${name}.log 2>&1; echo '${first}'; echo >&3; read go; cat ${name}.txt`,
  );
  await once(script.stdout, 'data');
  const job = await pc.watchJob({ name, pid: script.pid, logPath: `${name}.log`, ...args });
  return { ...job, script };
}

const UNSURE = /^It ended, and its log does not say whether it succeeded\./;
const ENDINGS = [
  [
    'build',
    "a.c:3:5: error: 'x' undeclared\na.c:9:1: error: expected ';'\nmake: *** [Makefile:2: all] Error 1\n",
    /^It failed\.\nFirst error: a\.c:3:5: error: 'x' undeclared\nIt says: make: \*\*\*/,
  ],
  [
    'build',
    'src/a.ts(1,7): error TS2322: no\nFound 1 error.\nDone in 2.1s\n',
    /^It failed\.\nFirst error: src\/a\.ts/,
  ],
  [
    'build',
    'Build succeeded.\r\n    0 Warning(s)\r\n    0 Error(s)\r\n',
    /^It finished\.\nBuild succeeded\.$/,
  ],
  [
    'build',
    'compiling error_handler.c\nwarning: unused\n0 errors, 1 warning\n',
    /^It ended, and its log does not say whether it succeeded\.\nLast line: 0 errors, 1 warning$/,
  ],
  ['build', '\x1b[1m\x1b[32m    Finished\x1b[0m `release` profile in 3.2s\n', /^It finished\./],
  [
    'tests',
    'E   assert 1 == 2\nFAILED t.py::test_a - assert 1 == 2\n===== 1 failed, 9 passed in 0.4s =====\n',
    /^It failed\.\nFirst error: E +assert 1 == 2\nIt says: =+ 1 failed/,
  ],
  ['tests', 'test result: FAILED. 1 passed; 1 failed\ntest result: ok. 4 passed; 0 failed\n', /^It failed\./],
  ['tests', 'test_error PASSED\n===== 12 passed, 0 failed in 1.0s =====\n', /^It finished\.\n=+ 12 passed/],
  ['tests', 'ℹ tests 3\nℹ pass 2\nℹ fail 1\nℹ duration_ms 40\n', /^It failed\.\nIt says: ℹ fail 1$/],
  [
    'tests',
    'ValueError: expected by a test\nRan 3 tests in 0.1s\n\nOK\n',
    /^It finished, but its log has errors\.\nOK/,
  ],
  ['deploy', 'web : ok=7 changed=2 unreachable=0 failed=0 skipped=1\n', /^It finished\./],
  ['deploy', 'Error: UPGRADE FAILED: timed out\n', /^It failed\./],
  ['download', '\r 10%[=>  ]\r100%[===>]\n(9 MB/s) - ‘a.iso’ saved [1024/1024]\n', /^It finished\./],
  [
    'download',
    '\r 10  1024\ncurl: (18) transfer closed',
    /^It failed\.\nFirst error: curl: \(18\) transfer closed$/,
  ],
  ['generic', `${TRACEBACK}KeyError: 'id'\n`, /^It failed\.\nFirst error: KeyError: 'id'$/],
  ['generic', `${TRACEBACK}KeyboardInterrupt\n`, /^It has probably failed\.\nLast line: KeyboardInterrupt$/],
  [
    'generic',
    `ERROR retrying\n${'copied a file\n'.repeat(400)}`,
    /^It ended, .*\nFirst error: ERROR retrying/,
  ],
  ['generic', '    Finished `dev` profile in 0.20s\n     Running `target/debug/demo`\n', UNSURE],
  [
    'build',
    'Compiled successfully\nbundling\n',
    /succeeded\.\nEarlier: Compiled successfully\nLast line: bundling$/,
  ],
  ['build', '> shop@1.0.0 build\n> node build.js\n\n', UNSURE],
  ['tests', 'Compiled successfully\n', UNSURE],
  ['build', 'added 3 packages in 4s\n\nfound 0 vulnerabilities\n', /^It finished\./],
  ['tests', '# pass 1\n# fail 0\n# cancelled 0\n# skipped 0\n# todo 0\n# duration_ms 9\n', /^It finished\./],
  ['tests', '# pass 1\n# fail 0\n# cancelled 1\n# skipped 0\n', /^It failed\./],
  ['tests', '!!!!!! KeyboardInterrupt !!!!!!\n====== 1 passed in 2.65s ======\n', /^It failed\./],
  ['tests', '====== 6 deselected in 0.10s ======\n', /^It failed\./],
  [
    'download',
    '\r100  1000  100  1000    0     0   6961      0 --:--:-- --:--:-- --:--:--  6993\n',
    /^It finished/,
  ],
  ['download', '\r 11  9000   11  1000    0     0    813      0  0:00:11  0:00:01  0:00:10   814', UNSURE],
  ['download', '(107 MB/s) - Connection closed at byte 1000. Giving up.\n\n', /^It failed\./],
  [
    'training',
    `${steps(1, 100)}saving\n`,
    /does not say whether what followed succeeded\. Last line: saving$/,
  ],
  ['training', `${steps(1, 50)}bad batch\n`, /^Training stopped before its end[^]*Last line: bad batch$/],
  ['generic', steps(1, 100), /^Training has finished\.[^]*step 100\/100\nloss 1,/],
  ['training', steps(1, 40), /^Training stopped before its end[^]*step 40\/100/],
  ['training', steps(1, 30) + steps(31, 100, () => 'nan'), /^Training has diverged[^]*NaN since step 31/],
  [
    'training',
    `${steps(1, 100)}${TRACEBACK}OSError: No space left on device\n`,
    /^Training crashed\.[^]*No space left/,
  ],
  ['training', "python: can't open file 'x.py': [Errno 2] No such file or directory\n", /can't open file/],
];

describe.concurrent('watch_job', () => {
  it.for(ENDINGS.map((row, index) => [row[0], index, ...row.slice(1)]))(
    'says once how a %s job went (%i)',
    async ([profile, index, output, expected], { expect }) => {
      const job = await started(`${profile}${index}`, output, { profile });
      job.script.go();
      expect(await job.next()).toMatch(expected);
      expect([await job.view(), (await job.told()).length]).toEqual([undefined, 1]);
    },
  );

  it('counts an error that this run wrote before the watch began', async ({ expect }) => {
    const job = await started(
      'early',
      'b.c:1:1: error: second\n',
      { profile: 'build' },
      { first: 'a.c:1:1: error: first' },
    );
    job.script.go();
    expect(await job.next()).toMatch(/First error: a\.c:1:1: error: first/);
  });

  it("does not blame a run for an earlier one's error in the same log", async ({ expect }) => {
    pc.write('appended.log', 'a.c:1:1: error: yesterday\nmake: *** [all] Error 1\n');
    await new Promise((resolve) => setTimeout(resolve, 2000));
    const job = await started('appended', 'Build succeeded.\n', { profile: 'build' }, { redirect: '>>' });
    job.script.go();
    expect(await job.next()).toBe('It finished.\nBuild succeeded.');
  });

  it("does not take an old log for the job's own", async ({ expect }) => {
    utimesSync(pc.write('stale.log', `${steps(1, 100)}Training complete\n`), 1e9, 1e9);
    const script = pc.script('read go');
    const job = await pc.watchJob({
      name: 'stale',
      profile: 'training',
      pid: script.pid,
      logPath: 'stale.log',
    });
    script.go();
    expect(await job.next()).toBe('It ended, with nothing new in its log.');
  });

  it.for([
    ['log from the pid', { logPath: undefined }],
    ['process from the log', { pid: undefined }],
  ])('finds the %s', async ([what, args], { expect }) => {
    const job = await started(what.split(' ')[0], 'last words\n', args);
    expect(job.text).toMatch(new RegExp(`pid ${job.script.pid}\\) to end or stall, by ~/\\w+\\.log`));
    job.script.go();
    expect(await job.next()).toMatch(/Last line: last words$/);
  });

  it('waits for the next step of a script when it only guessed the process', async ({ expect }) => {
    const step = (words) => `sh -c 'echo ${words}; echo >&3; read go' >>steps.log`;
    const script = pc.script(`exec 3>&1; ${step('one')}; ${step('two')}`);
    await once(script.stdout, 'data');
    const job = await pc.watchJob({ name: 'steps', logPath: 'steps.log' });
    script.go();
    await until(async () => (await job.view()).status.includes('is running. Last line: two'));
    script.go();
    expect(await job.next()).toMatch(/^It ended/);
  });

  it('finds both from a name alone', async ({ expect }) => {
    const job = await started('quokka-export', 'Done.\n', { pid: undefined, logPath: undefined });
    job.script.go();
    expect(await job.next()).toBe('It finished.\nDone.');
  });

  it('goes by the log alone when no process writes it', async ({ expect }) => {
    pc.write('remote.log', steps(1, 10));
    const job = await pc.watchJob({ name: 'remote', profile: 'training', logPath: 'remote.log' });
    pc.append('remote.log', `${steps(11, 20)}${TRACEBACK}RuntimeError: CUDA out of memory\n`);
    expect(await job.next()).toMatch(/^Training ran out of memory[^]*step 20\/100/);
    expect(await job.view()).toBeUndefined();
  });

  it('says when a job stalls, and when it goes on', async ({ expect }) => {
    const job = await started('slow', 'Done.\n', { minutes: 0.06 });
    expect(await job.next()).toMatch(
      /has been silent for \d+ s: the job may have stalled\.\n.* Last line: starting$/,
    );
    pc.append('slow.log', 'moving\n');
    expect(await job.next()).toMatch(/^It is going on again/);
  });

  it('warns of a loss that stays NaN while the run goes on', async ({ expect }) => {
    const job = await started('nan', '', { profile: 'training' });
    pc.append('nan.log', steps(1, 30) + steps(31, 40, () => 'nan'));
    expect(await job.next(40_000)).toMatch(/^Training has diverged/);
    expect((await job.view()).state).toBe('firing');
  });
});

it('tells of a job that ended while the gateway was down', async () => {
  const job = await started('down', `${TRACEBACK}KeyError: 1\n`);
  await pc.stop('SIGKILL');
  job.script.go();
  await until(() => job.script.exitCode !== null);
  await pc.start();
  expect(await job.next()).toBe('It failed.\nFirst error: KeyError: 1');
});
