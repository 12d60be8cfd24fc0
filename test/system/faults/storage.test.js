import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { Device, finishPairing, pairDevice } from '../../support/device.js';
import { BIN, callTool, Homeport, spawnChild, startHomeport, until } from '../../support/homeport.js';

/** A PC whose state folder is a small disk of its own, in a mount namespace. */
async function onSmallDisk() {
  const pc = new Homeport();
  mkdirSync(pc.state);
  const asRoot = process.getuid() === 0 ? [] : ['--user', '--map-root-user'];
  const script = 'mount -t tmpfs -o size=4m,mode=700 tmpfs "$0" && echo mounted && exec cat';
  const holder = spawnChild('unshare', [...asRoot, '--mount', 'sh', '-c', script, pc.state]);
  await once(holder.stdout, 'data');
  const enter = [
    '--target',
    holder.pid,
    '--mount',
    ...(asRoot.length > 0 ? ['--user', '--preserve-credentials'] : []),
  ];
  pc.inside = (...command) =>
    promisify(execFile)('nsenter', [...enter, ...command], { env: pc.env }).catch((failure) => failure);
  pc.cli = async (...args) => ({ code: 0, ...(await pc.inside(process.execPath, BIN, ...args)) });
  pc.start = async () => {
    pc.child = spawnChild('nsenter', [...enter, process.execPath, BIN, 'start', '--port', '0'], {
      env: pc.env,
    });
    let output = '';
    pc.child.stdout.on('data', (chunk) => (output += chunk));
    [pc.url] = await until(() => /http:\S+\/mcp/.exec(output));
  };
  return pc;
}

it('refuses calls on a full disk, still lets the owner shut a chat out, and goes on once there is room', async () => {
  const pc = await onSmallDisk();
  await pc.start();
  pc.write('a.txt', 'the contents');
  const [chat, other] = [await pc.connect(['pc.observe', 'pc.control']), await pc.connect()];
  await pc.json('connectors', 'ask', chat.id, 'destructive');
  const filler = join(pc.state, 'filler');
  await pc.inside('dd', 'if=/dev/zero', `of=${filler}`, 'bs=4096', 'count=2000');

  const read = (connector) => connector.call('read_file', { path: 'a.txt' });
  await until(async () => (await read(chat)).isError);
  expect((await read(chat)).text).toMatch(/^The audit log cannot be written.*free space/);
  expect((await chat.call('run_command', { command: 'mkdir made' })).isError).toBe(true);
  expect(existsSync(join(pc.home, 'made'))).toBe(false);
  const revoking = await pc.cli('connectors', 'revoke', other.id);
  await expect(read(other)).rejects.toThrow('HTTP 401');
  expect(revoking.stderr).toMatch(/in force now, but could not be saved.*disk is full/);

  await pc.inside('rm', filler);
  expect((await read(chat)).text).toContain('the contents');
  expect(await pc.json('audit', 'verify')).toMatchObject({ ok: true });
  await pc.stop();
  await pc.start();
  await expect(callTool(pc.url, other.token, 'get_gpu_status')).rejects.toThrow('HTTP 401');
});

it('a device that is revoked on a full disk stays revoked, and so do its codes', async () => {
  const pc = await onSmallDisk();
  await pc.start();
  const lost = await pairDevice(pc);
  const { url, code } = await lost.data('create_device_code');
  const filler = join(pc.state, 'filler');
  await pc.inside('dd', 'if=/dev/zero', `of=${filler}`, 'bs=4096', 'count=2000');

  expect((await pc.cli('devices', 'revoke', lost.id)).stderr).toMatch(/in force now, but could not be saved/);
  await expect(lost.call('list_folders')).rejects.toThrow('not paired');
  await expect(finishPairing(new Device(url), code)).rejects.toThrow('That code is wrong');
  await pc.inside('rm', filler);
  await pc.stop();
  await pc.start();
  expect(await pc.json('devices')).toEqual([]);
});

it('a folder that is removed on a full disk is hidden at once, and stays so', async () => {
  const pc = await onSmallDisk();
  await pc.start();
  const path = pc.write('../srv/a.txt', 'the contents');
  await pc.json('folders', 'add', join(pc.root, 'srv'));
  const chat = await pc.connect();
  const filler = join(pc.state, 'filler');
  await pc.inside('dd', 'if=/dev/zero', `of=${filler}`, 'bs=4096', 'count=2000');

  const removing = await pc.cli('folders', 'remove', join(pc.root, 'srv'));
  expect(removing.stderr).toMatch(/in force now, but could not be saved/);
  await pc.inside('rm', filler);
  expect((await chat.call('read_file', { path })).text).toContain('outside the shared folders');
  await pc.stop();
  await pc.start();
  expect((await chat.call('read_file', { path })).text).toContain('outside the shared folders');
});

it('does not start on a read-only state folder, and says why', async () => {
  const pc = await onSmallDisk();
  await pc.connect();
  await pc.inside('mount', '-o', 'remount,ro,bind', pc.state);
  expect(await pc.cli('start', '--port', '0')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^[^\n]*\.homeport[^\n]*EROFS[^\n]*\n$/),
  });
});

describe.each(['state.db', 'audit.db'])('%s', (name) => {
  const scramble = (path) => {
    const bytes = readFileSync(path);
    writeFileSync(path, bytes.fill(0x55, 4096));
  };

  it.each([
    ['scrambled', scramble],
    ['cut short', (path) => writeFileSync(path, readFileSync(path).subarray(0, 5000))],
    ['emptied', (path) => writeFileSync(path, '')],
    ['deleted', rmSync],
  ])('is refused with the way on, and left alone, when it was %s', async (_, damage) => {
    const pc = await startHomeport();
    await pc.stop();
    const path = join(pc.state, name);
    damage(path);
    const contents = () => existsSync(path) && readFileSync(path);
    const before = contents();
    const { code, stderr } = await pc.cli('start', '--port', '0');
    expect(code).toBe(1);
    expect(stderr).toContain(path);
    expect(stderr).toContain('Restore it from a backup');
    expect(contents()).toEqual(before);

    for (const file of [path, `${path}.in-use`]) rmSync(file, { force: true });
    await pc.start();
    expect(await pc.json('audit', 'verify')).toMatchObject({ ok: true });
  });
});
