import {
  copyFileSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, it } from 'vitest';
import { until } from '../../support/homeport.js';
import { startWatching } from '../../support/watches.js';

let pc;
beforeAll(async () => {
  pc = await startWatching();
});

const utf16 = (text) => Buffer.from(text, 'utf16le');

async function watchLog(name, start, more, on = pc) {
  const path = on.write(`${name}.log`, start);
  const watch = await on.watch({ type: 'log', name, path, pattern: 'ERROR', ...more });
  const next = async () => (await watch.next()).replace(`~/${name}.log: `, '');
  return { ...watch, path, next, add: (content) => on.append(`${name}.log`, content) };
}

describe.concurrent('a log as users have it', () => {
  it.for([
    ['crlf', 'old\r\n', 'fine\r\nERROR: café 7\r\n'],
    ['bom', '', '\ufeffERROR: café 7\n'],
    ['utf16le', utf16('\ufeffold\r\n'), utf16('fine\r\nERROR: café 7\r\n')],
    ['utf16le-empty', '', utf16('\ufeffERROR: café 7\r\n')],
    ['utf16be', utf16('\ufeffold\n').swap16(), utf16('ERROR: café 7\n').swap16()],
    ['unmarked', utf16('old\n'), utf16('ERROR: café 7\n'), 'utf-16le'],
    ['latin', 'old\n', Buffer.from('ERROR: café 7\n', 'latin1'), 'windows-1252'],
    ['colour', '', '\x1b[1;31mERROR\x1b[0m: café \x1b[1m7\x1b[0m\n'],
    ['bars', '\r 1%|  | 1/100', '\r 2%|  | 2/100\rERROR: café 7\r 3%|  | 3/100'],
    ['padded', '', 'ERROR: café 7   \n'],
    ['old-mac', 'old\r', 'ERROR: café 7\rfine\r'],
    ['unended', 'old\n', 'ERROR: café 7'],
    ['long-line', '', `${'x '.repeat(4_000_000)}\nERROR: café 7\n`],
    ['gap', 'old\n'.repeat(3000), `${'\0'.repeat(5000)}ERROR: café 7\n`],
  ])('gives the same line when it is %s', async ([name, start, added, encoding], { expect }) => {
    const log = await watchLog(name, start, { pattern: '^ERROR: café \\d$', encoding });
    log.add(added);
    expect(await log.next()).toBe('ERROR: café 7');
  });

  it('waits for a half-written line, even one cut inside a character', async ({ expect }) => {
    const log = await watchLog('half', '');
    const line = Buffer.from('ERROR in café\n');
    log.add(line.subarray(0, -2));
    await until(async () => (await log.view()).status.includes('13 B'));
    log.add(line.subarray(-2));
    expect(await log.next()).toBe('ERROR in café');
  });

  it('does not report an unended line again when it is finished, nor one that stood there before', async ({
    expect,
  }) => {
    const log = await watchLog('once', 'ERROR before');
    log.add('\nERROR asking');
    expect(await log.next()).toBe('ERROR asking');
    log.add(' for more\nERROR later\n');
    expect(await log.next()).toBe('ERROR later');
  });

  it('reads a renamed log for as long as its writer keeps to it', async ({ expect }) => {
    const log = await watchLog('renamed', 'start\n');
    const old = openSync(log.path, 'a');
    renameSync(log.path, `${log.path}.1`);
    writeFileSync(log.path, '');
    writeSync(old, 'ERROR one\n');
    expect(await log.next()).toBe('ERROR one');
    writeSync(old, 'ERROR two\n');
    expect(await log.next()).toBe('ERROR two');
    log.add('ERROR three\n');
    expect(await log.next()).toBe('ERROR three');
  });

  it('finds the last lines in the copy, and the next ones beyond the hole, after copy and truncate', async ({
    expect,
  }) => {
    const log = await watchLog('copied', '');
    const writer = openSync(log.path, 'w');
    writeSync(writer, 'ERROR first, and long enough to leave a hole\n');
    await log.next();
    writeSync(writer, 'ERROR copied\n');
    copyFileSync(log.path, `${log.path}-20270102`);
    truncateSync(log.path);
    expect(await log.next()).toBe('ERROR copied');
    writeSync(writer, 'ERROR after\n');
    expect(await log.next()).toBe('ERROR after');
  });

  it('finds the lines of an empty log that was filled, copied and emptied between two looks', async ({
    expect,
  }) => {
    const log = await watchLog('brief', '');
    log.add('ERROR brief\n');
    copyFileSync(log.path, `${log.path}.1`);
    truncateSync(log.path);
    expect(await log.next()).toBe('ERROR brief');
  });

  it("does not take another run's log for a rotation", async ({ expect }) => {
    const log = await watchLog('run', '');
    pc.write('run-2.log', 'ERROR of another run\n');
    log.add('ERROR own\n');
    expect(await log.next()).toBe('ERROR own');
  });

  it('repeats nothing when a log goes away and comes back', async ({ expect }) => {
    const log = await watchLog('away', 'ERROR old\n');
    renameSync(log.path, pc.path('elsewhere'));
    await until(async () => (await log.view()).status.includes('does not exist'));
    renameSync(pc.path('elsewhere'), log.path);
    log.add('ERROR new\n');
    expect(await log.next()).toBe('ERROR new');
  });

  it('goes on in a log that is replaced by a longer copy, as rsync does', async ({ expect }) => {
    const log = await watchLog('synced', 'ERROR old\n');
    renameSync(pc.write('.synced.tmp', 'ERROR old\nERROR new\n'), log.path);
    expect(await log.next()).toBe('ERROR new');
  });

  it('follows a link to the newest run, but not out of the shared folders', async ({ expect }) => {
    const link = (target) => {
      symlinkSync(target, pc.path('runs/next'));
      renameSync(pc.path('runs/next'), pc.path('runs/latest.log'));
    };
    link(pc.write('runs/1.log', 'start\n'));
    const watch = await pc.watch({ type: 'log', name: 'latest', path: 'runs/latest.log', pattern: 'ERROR' });
    link(pc.write('runs/2.log', 'ERROR second run\n'));
    expect(await watch.next()).toBe('~/runs/latest.log: ERROR second run');
    link(pc.write('../outside.log', 'ERROR outside\n'));
    expect(await watch.next()).toMatch(
      /cannot run, and keeps trying\. .* does not lead to anything in the shared folders/,
    );
    expect((await watch.view()).state).toBe('broken');
    link(pc.path('runs/2.log'));
    expect(await watch.next()).toMatch(/^The watch runs again/);
  });

  it('reads a log from its start when it appears later', async ({ expect }) => {
    mkdirSync(pc.path('later'));
    const watch = await pc.watch({ type: 'log', name: 'later', path: 'later/a.log', pattern: 'error' });
    expect(watch.text).toMatch(/does not exist at present/);
    pc.write('later/a.log', 'ERROR at once\n');
    expect(await watch.next()).toBe('~/later/a.log: ERROR at once');
  });

  it('says when it goes quiet, and when it is written again', async ({ expect }) => {
    const log = await watchLog('quiet', 'start\n', { pattern: undefined, minutes: 0.03 });
    expect(await log.next()).toMatch(/has been quiet for \d+ s\.$/);
    log.add('back\n');
    expect(await log.next()).toMatch(/is being written again\.$/);
  });

  it('counts a line that keeps coming, and still lets news through', async ({ expect }) => {
    const log = await watchLog('repeats', '');
    log.add('ERROR same\n');
    await log.next();
    log.add('ERROR same\n'.repeat(50_000));
    await until(async () => (await log.view()).latest.text.includes('[50,000 events held back'));
    expect(await log.told()).toHaveLength(1);
    log.add('ERROR of another kind\n');
    expect(await log.next()).toMatch(/^ERROR of another kind\n\[50,001 events/);
  });

  it('is not held up by a pattern that backtracking engines never finish', async ({ expect }) => {
    const log = await watchLog('nested', '', { pattern: '^(a+)+$|ERROR' });
    log.add(`${'a'.repeat(50_000)}!\nERROR after it\n`);
    expect(await log.next()).toBe('ERROR after it');
  });

  it('hides a private key that is written a line at a time', async ({ expect }) => {
    const log = await watchLog('key', '', { pattern: 'Qx7|ERROR' });
    log.add(['-----BEGIN', 'PRIVATE KEY-----\n'].join(' '));
    await until(async () => (await log.view()).status.includes('28 B'));
    log.add(`${'Qx7aBcDeFgHiJkLm'.repeat(4)}\nERROR done\n`);
    expect(await log.next()).toBe('ERROR done');
  });
});

describe('while the gateway is down', () => {
  it('loses and repeats nothing, through a kill, two rotations and a compressed one', async () => {
    const own = await startWatching();
    const [log, zipped] = [
      await watchLog('app', 'start\n', {}, own),
      await watchLog('zipped', 'start\n', {}, own),
    ];
    log.add('ERROR before\n');
    await log.next();
    await own.stop('SIGKILL');
    log.add('ERROR oldest\n');
    renameSync(log.path, `${log.path}.2`);
    own.write('app.log.1', 'ERROR middle\n');
    own.write('app.log', 'ERROR newest\n');
    zipped.add('ERROR zipped\n');
    writeFileSync(`${zipped.path}.1.gz`, gzipSync(readFileSync(zipped.path)));
    rmSync(zipped.path);
    own.write('zipped.log', '');
    await own.start();
    expect([await log.next(), await log.next(), await log.next()]).toEqual([
      'ERROR oldest',
      'ERROR middle',
      'ERROR newest',
    ]);
    expect(await zipped.next()).toMatch(/compressed before its last lines were read/);
    await own.stop();
    log.add('ERROR last\n');
    await own.start();
    expect(await log.next()).toMatch(/^ERROR last$/);
    expect(await log.told()).toHaveLength(5);
  });
});

it('falls silent when its connector is revoked', async () => {
  const other = await pc.connect(['pc.observe', 'pc.notify'], 'other');
  const log = await watchLog('witness', '');
  const theirs = await pc.watch(
    { type: 'log', name: 'revoked', path: log.path, pattern: 'ERROR' },
    other.call,
  );
  await pc.json('connectors', 'revoke', other.id);
  log.add('ERROR afterwards\n');
  await log.next();
  expect([await theirs.told(), await theirs.view()]).toEqual([[], undefined]);
});
