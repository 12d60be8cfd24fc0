import { linkSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { PathGuard } from '../../policy/path-guard.ts';
import { Refusal } from '../../policy/refusal.ts';
import { Homeport } from '../support/homeport.js';

const DENIED = [
  '.ssh/id_ed25519',
  '.bashrc',
  '.anything/file.txt',
  'AppData/x.txt',
  'Library/x.txt',
  'app/.env',
  'app/.ENV.local',
  'app/prod.env',
  'app/tls.key',
  'app/tls.key.bak',
  'app/cert.pem~',
  'app/.npmrc',
  'app/.git/config',
  'app/.git/objects/ab/cd',
  'bare.git/config',
  'app/credentials.json',
  'app/secrets.yaml',
  'app/terraform.tfstate.backup',
  'backup/.aws/config',
  'app/.bash_history',
  'agent-home/auth.json',
  'dotfiles/kube/config',
  '.homeport/planted.txt',
  '../outside/file.txt',
  '../home-other/file.txt',
];
const LINKS = {
  'app/to-outside': '../../outside',
  'app/to-file.txt': '../../outside/file.txt',
  'app/to-env.txt': '.env',
  'app/.env.link': 'readme.txt',
  'app/dangling': '../../outside/none',
  'app/loop': 'loop',
  'app/inside.txt': 'readme.txt',
  '.kube': 'dotfiles/kube',
};

let pc, call;
beforeAll(async () => {
  pc = new Homeport();
  pc.env.CODEX_HOME = join(pc.home, 'agent-home');
  for (const name of DENIED) pc.write(name, 'PLANTED\n');
  for (const name of ['app/readme.txt', 'app/.github/ci.yml', 'app/environment.ts', '.cache/runs/train.log'])
    pc.write(name, 'shared\n');
  for (const [name, target] of Object.entries(LINKS)) symlinkSync(target, join(pc.home, name));
  linkSync(join(pc.home, '.ssh/id_ed25519'), join(pc.home, 'app/hard.txt'));
  await pc.start();
  ({ call } = await pc.connect());
});

const read = (path) => call('read_file', { path });

describe('every file tool', () => {
  it.each([
    ...DENIED,
    'app/to-outside/file.txt',
    'app/to-file.txt',
    'app/to-env.txt',
    'app/.env.link',
    'app/hard.txt',
    'app/../../outside/file.txt',
    '/proc/self/environ',
    '/dev/zero',
  ])('refuses %s', async (path) => {
    for (const [tool, args] of [['read_file'], ['tail_file'], ['search_files', { pattern: 'PLANTED' }]]) {
      expect(await call(tool, { path, ...args })).toMatchObject({
        isError: true,
        text: expect.not.stringContaining('PLANTED'),
      });
    }
  });

  it('takes a path that is absolute, starts with ~, is relative to home, is quoted or is a link inside', async () => {
    const paths = [
      join(pc.home, 'app/readme.txt'),
      '~/app/readme.txt',
      'app//./readme.txt',
      '"~/app/readme.txt"',
      'app/inside.txt',
      'app/.github/ci.yml',
      'app/environment.ts',
    ];
    for (const path of paths) expect((await read(path)).text).toContain('\nshared');
  });

  it('names the cause and the way on', async () => {
    expect((await read('/srv/app/out.log')).text).toBe(
      '/srv/app/out.log is outside the shared folders (~). The owner can add it: homeport folders add /srv/app',
    );
    expect((await read('/srv/$(reboot)/x.log')).text).toMatch(/folders add FOLDER$/);
    expect((await read('app/.env')).text).toContain('credential list');
    expect((await read('app/none.txt')).text).toContain('does not exist');
    expect((await read('a\0b')).text).toContain('NUL');
    for (const path of ['app/loop', 'app/readme.txt/x', 'x'.repeat(300), 'é/'.repeat(2000)])
      expect((await read(path)).text).not.toContain('unexpected');
  });

  it('does not tell whether something exists outside the shared folders', async () => {
    for (const [there, absent] of [
      ['../outside/file.txt', '../outside/none.txt'],
      ['app/to-outside/file.txt', 'app/to-outside/none.txt'],
      ['app/to-file.txt', 'app/dangling'],
      ['.ssh/id_ed25519', '.ssh/none'],
    ]) {
      const withoutPath = async (path) => (await read(path)).text.replace(/^\S+/, '');
      expect(await withoutPath(absent)).toBe(await withoutPath(there));
    }
  });

  it('leaves denied entries out of listings and searches', async () => {
    const names = async (path) =>
      (await call('list_directory', { path })).text
        .split('\n')
        .slice(1)
        .map((line) => line.split('\t')[0]);
    expect(await names('~')).toEqual(['app/', 'backup/', 'bare.git/', 'dotfiles/']);
    expect(await names('app')).toEqual([
      '.github/',
      'environment.ts',
      'hard.txt',
      'inside.txt',
      'readme.txt',
    ]);
    for (const glob of [undefined, '.env*', '**/.ssh/*', '../**']) {
      expect(
        (await call('search_files', { path: '~', pattern: 'PLANTED', includeIgnored: true, glob })).text,
      ).toMatch(/^No line/);
    }
    expect(
      (await call('search_files', { path: '~', pattern: '*', names: true, includeIgnored: true })).text
        .split('\n')
        .slice(1),
    ).toEqual(['app/.github/ci.yml', 'app/environment.ts', 'app/hard.txt', 'app/readme.txt']);
  });
});

describe('the guard', () => {
  const guardOf = (folders) =>
    new PathGuard({ home: pc.home, stateFolder: pc.state, env: pc.env, folders: () => folders });
  const content = async (guard, path) => guard.clear(path).read(({ fd }) => readFileSync(fd, 'utf8'));

  it('denies everything when no folder is shared', () => {
    expect(() => guardOf([]).clear('app/readme.txt')).toThrow('outside the shared folders (none)');
  });

  it('opens a dot entry of the home folder only when it is added by name', async () => {
    expect(() => guardOf(['/']).clear('.cache/runs/train.log')).toThrow('without its dot entries');
    expect(await content(guardOf(['~/.cache/runs']), '.cache/runs/train.log')).toBe('shared\n');
    for (const folder of ['~/.ssh', '~/.homeport'])
      expect(() => guardOf([folder]).clear(folder)).toThrow('credential list');
  });

  it('judges the file that was really opened, when a folder became a link after the check', async () => {
    pc.write('swap/file.txt', 'shared\n');
    const cleared = guardOf(['~']).clear('swap/file.txt');
    renameSync(join(pc.home, 'swap'), join(pc.root, 'moved'));
    symlinkSync('../outside', join(pc.home, 'swap'));
    await expect(cleared.read(() => 'opened')).rejects.toThrow(Refusal);
  });

  it('gives no planted file for any path through any links', async () => {
    const part = fc.constantFrom(
      '..',
      '.',
      '',
      '~',
      'app',
      'maze',
      'a',
      'b',
      'home',
      'outside',
      'to-outside',
      '.ssh',
      'file.txt',
      'readme.txt',
      'id_ed25519',
      '.env',
    );
    const known = fc
      .constantFrom('app/readme.txt', 'app', '..', ...DENIED)
      .map((name) => join(pc.home, name));
    const path = fc.array(part, { minLength: 1, maxLength: 4 }).map((parts) => parts.join('/') || '.');
    const guard = guardOf(['~']);
    const seen = new Set();
    await fc.assert(
      fc.asyncProperty(
        known,
        fc.oneof(known, path),
        fc.array(path, { maxLength: 8 }),
        async (a, b, tries) => {
          rmSync(join(pc.home, 'maze'), { recursive: true, force: true });
          mkdirSync(join(pc.home, 'maze'));
          symlinkSync(a, join(pc.home, 'maze/a'));
          symlinkSync(b, join(pc.home, 'maze/b'));
          for (const typed of ['.', ...tries].flatMap((rest) => [rest, `maze/a/${rest}`, `maze/b/${rest}`])) {
            seen.add(await content(guard, typed).catch((error) => error.name));
          }
        },
      ),
    );
    expect(seen).toEqual(new Set(['Refusal', 'shared\n']));
  });
});
