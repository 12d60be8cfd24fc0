import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, linkSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { rpc, spawnChild, startHomeport, until } from '../../../support/homeport.js';
import { isAlive } from '../../../support/process-tree.js';
import { onPath } from '../../../support/system-programs.js';

const SESSION = { XDG_DATA_DIRS: '/nonexistent', XDG_CURRENT_DESKTOP: 'ubuntu:GNOME', LANG: 'de_AT.UTF-8' };
const started = new Set();
let pc;

function entry(id, name, exec, more = '', on = pc) {
  return on.write(
    `.local/share/applications/${id}.desktop`,
    `[Desktop Entry]\nType=Application\nName=${name}\nExec=${exec}\n${more}\n`,
  );
}

/** A script that notes its pid and what it was given, then waits. It ends by itself if a test leaves it. */
function app(name, extra = '', on = pc) {
  const notes = JSON.stringify(join(on.root, `${name}.json`));
  const script = `#!${process.execPath}
    ${extra};
    const fs = require('fs');
    fs.writeFileSync(${notes} + '~', JSON.stringify({ pid: process.pid, args: process.argv.slice(2), env: process.env, cwd: process.cwd() }));
    fs.renameSync(${notes} + '~', ${notes});
    setTimeout(() => {}, 60_000);`;
  return on.program(name, script);
}

async function notesOf(name, on = pc) {
  const path = join(on.root, `${name}.json`);
  await until(() => existsSync(path));
  const notes = JSON.parse(readFileSync(path, 'utf8'));
  started.add(notes.pid);
  return notes;
}

const said = async (tool, name, on = pc) => (await on.call(tool, { name })).text;
const start = (env) => startHomeport({ scopes: ['pc.commands'], env: { ...SESSION, ...env } });

beforeAll(async () => {
  pc = await start({ WAYLAND_DISPLAY: 'no-such-display', SOME_API_KEY: 'not for apps' });
});
afterAll(() => {
  for (const pid of started) if (isAlive(pid)) process.kill(pid, 'SIGKILL');
});

describe('list_apps', () => {
  test('lists what the menu shows, by the rules of the specification', async () => {
    const system = join(pc.home, 'system');
    const own = await start({ XDG_DATA_DIRS: `relative:${system}`, WAYLAND_DISPLAY: 'no-such-display' });
    const add = (id, name, more, exec = `true ${id}`) => entry(id, name, exec, more, own);
    add('clock', 'Clock', 'Name[de]=Uhr\nName[fr]=Horloge\n[Desktop Action new]\nName=Other\nTerminal=true');
    linkSync(add('games/chess', 'Chess'), join(own.root, 'second-name'));
    add('chess2', 'Chess', 'OnlyShowIn=GNOME;');
    add('top', 'Top', 'Terminal=true');
    add('masked', 'Masked', 'Hidden=true');
    add('handler', 'Handler', 'NoDisplay=true');
    add('kde', 'Plasma only', 'OnlyShowIn=KDE;');
    add('other', 'Not here', 'NotShowIn=GNOME;');
    add('tried', 'Tried', 'TryExec=no-such-program');
    add('gone', 'Gone', '', '/no/such/program');
    add('unclosed', 'Unclosed', '', 'true "a');
    add('code', 'Bad field', '', 'true %z');
    own.write(
      '.local/share/applications/saved.desktop',
      '\uFEFF# note\r\n[Desktop Entry]\r\nType = Application\r\nName = Two\\sWords\r\nExec=true\r\n',
    );
    execFileSync('mkfifo', [join(own.home, '.local/share/applications/pipe.desktop')]);
    for (const name of ['masked', 'maps'])
      pc.write(
        `system/applications/${name}.desktop`,
        `[Desktop Entry]\nType=Application\nName=System ${name}\nExec=true`,
      );

    expect((await own.call('list_apps')).text).toMatchInlineSnapshot(`
      "6 installed apps. Those marked protected cannot be opened or closed.
      Chess (id chess2.desktop)
      Chess (id games-chess.desktop)
      System maps
      Top [protected]
      Two Words
      Uhr"
    `);
    expect((await own.call('list_apps', { filter: 'clock' })).text).toMatch(/^1 of 6 .*\nUhr$/);
    expect(await said('open_app', 'chess', own)).toMatchInlineSnapshot(
      `""chess" fits 2 apps: Chess (id chess2.desktop), Chess (id games-chess.desktop). Give one's full name or id."`,
    );
    expect(await said('open_app', 'games-chess.desktop', own)).toBe('Chess was started.');
    expect(await said('open_app', 'map', own)).toBe('No installed app is named "map". Similar: System maps.');
    expect(await said('open_app', 'Handler', own)).toMatch(/^No installed app/);
  });

  test('tells hosts which of the tools change things', async () => {
    const body = await (await rpc(pc.url, pc.token, 'tools/list')).text();
    const { tools } = JSON.parse(/\{.*\}/s.exec(body)[0]).result;
    const hints = (name) => tools.find((tool) => tool.name === name).annotations;
    expect(hints('list_apps').readOnlyHint).toBe(true);
    expect(hints('open_app')).toMatchObject({ readOnlyHint: false, destructiveHint: false });
    expect(hints('close_app')).toMatchObject({ readOnlyHint: false, destructiveHint: true });
  });
});

describe('open_app', () => {
  test("runs the entry's own command in the owner's session, without the gateway's secrets", async () => {
    const exec = String.raw`"${app('my radio')}" %U "a \\"b\\" \\$HOME" 100%% %c %i ;id`;
    entry('radio', 'Web Radio', exec, `Icon=tuner\nPath=${pc.bin}`);
    expect(await said('open_app', ' radio ')).toBe('Web Radio was started.');
    const { args, env, cwd } = await notesOf('my radio');
    expect(args).toEqual(['a "b" $HOME', '100%', 'Web Radio', '--icon', 'tuner', ';id']);
    expect(cwd).toBe(pc.bin);
    expect(env).toMatchObject({ WAYLAND_DISPLAY: 'no-such-display', LANG: 'de_AT.UTF-8', HOME: pc.home });
    expect(Object.keys(env).filter((name) => /SOME_API_KEY|LC_ALL|NO_COLOR/.test(name))).toEqual([]);
  });

  test('takes no command, path or arguments from the caller', async () => {
    for (const name of ['Web Radio --x', 'true', '/bin/true', '$(true)'])
      expect(await said('open_app', name)).toMatch(/^No installed app/);
    expect((await pc.call('open_app', { name: 'Web Radio', args: ['x'] })).text).toMatch(/^Bad arguments/);
  });

  test('says so when the app fails at once', async () => {
    entry('broken', 'Broken', 'false');
    entry('lost', 'Lost', 'true lost', 'Path=/no/such/folder');
    expect(await said('open_app', 'Broken')).toBe(
      'Broken did not open: it ended at once with exit code 1. The owner can try it at the PC.',
    );
    expect(await said('open_app', 'Lost')).toMatch(/working folder cannot be used/);
  });

  test("as a service, takes the display from systemd and leaves the app running after the gateway's end", async () => {
    const service = await start({ INVOCATION_ID: '1' });
    service.program('systemd-run', '#!/bin/sh\n[ "$2" = --scope ] || exit\nshift 5; SCOPED=yes exec "$@"');
    entry('maps', 'Maps', app('maps', '', service), '', service);
    service.program('systemctl', '#!/bin/sh\n');
    expect(await said('open_app', 'Maps', service)).toContain('sees no desktop session');
    service.program('systemctl', '#!/bin/sh\necho WAYLAND_DISPLAY=after-login');
    await said('open_app', 'Maps', service);
    const { pid, env } = await notesOf('maps', service);
    await service.stop();
    expect(env).toMatchObject({ WAYLAND_DISPLAY: 'after-login', SCOPED: 'yes' });
    expect(isAlive(pid)).toBe(true);
  });
});

describe('close_app', () => {
  test('lets the app finish its work, and spares others that use its interpreter or name its file', async () => {
    const saved = join(pc.root, 'saved');
    const path = app(
      'tuner',
      `process.on('SIGTERM', () => { require('fs').writeFileSync(${JSON.stringify(saved)}, ''); process.exit(); })`,
    );
    entry('tuner', 'Tuner', `env A=1 ${process.execPath} ${path}`);
    const bystanders = [
      spawnChild(process.execPath, [app('bystander'), path]),
      spawnChild('tail', ['-f', path]),
    ];
    spawnChild(process.execPath, [path]);
    await Promise.all([notesOf('tuner'), notesOf('bystander')]);
    expect(await said('close_app', 'Tuner')).toBe('Tuner has closed.');
    expect(existsSync(saved)).toBe(true);
    expect(bystanders.map(({ pid }) => isAlive(pid))).toEqual([true, true]);
    expect(await said('close_app', 'Tuner')).toMatchInlineSnapshot(
      `"Nothing was closed: no running process of this user is recognised as Tuner. list_processes shows what runs."`,
    );
  });

  test('tells apart entries that differ only in their arguments', async () => {
    const player = join(pc.bin, 'player');
    copyFileSync(onPath('sleep'), player);
    entry('player', 'Player', 'player');
    entry('podcasts', 'Podcasts', 'player 61');
    const [plain, podcasts] = ['60', '61'].map((seconds) => spawnChild(player, [seconds]).pid);
    expect(await said('close_app', 'Player')).toBe('Player has closed.');
    expect([isAlive(plain), isAlive(podcasts)]).toEqual([false, true]);
  });

  test.each([
    ['replaces itself with', 'Swap', (path) => `exec ${path}`],
    ['waits for', 'Wait', (path) => `${path}; true`],
  ])('closes the app that a launcher script %s', async (_, name, line) => {
    entry(name, name, pc.program(`start-${name}`, `#!/bin/sh\n${line(app(`real-${name}`))}`));
    await said('open_app', name);
    const { pid } = await notesOf(`real-${name}`);
    expect(await said('close_app', name)).toBe(`${name} has closed.`);
    expect(isAlive(pid)).toBe(false);
  });

  test('does not close a whole browser for the sake of one web app', async () => {
    entry('webapp', 'Forecast', `${app('browser')} --app-id=abc`);
    expect(await said('close_app', 'Forecast')).toMatch(
      /^Forecast runs inside a program that other apps share/,
    );
  });

  test('closes one Flatpak app and not another', async () => {
    const flatpak = pc.program('flatpak', '#!/bin/sh');
    entry('org.example.Tide', 'Tide', `${flatpak} run --branch=stable org.example.Tide @@u %U @@`);
    for (const name of ['Tide', 'Moon'])
      spawnChild(app(name), [], { env: { FLATPAK_ID: `org.example.${name}`, HOME: pc.home } });
    const pids = [(await notesOf('Tide')).pid, (await notesOf('Moon')).pid];
    expect(await said('close_app', 'Tide')).toBe('Tide has closed.');
    expect(pids.map(isAlive)).toEqual([false, true]);
  });

  test('leaves alone, and mentions, a program that the app had started', async () => {
    entry('mail', 'Mail', app('mail', `require('child_process').spawn(${JSON.stringify(app('viewer'))})`));
    await said('open_app', 'Mail');
    const [{ pid }] = await Promise.all([notesOf('viewer'), notesOf('mail')]);
    expect(await said('close_app', 'Mail')).toBe(
      'Mail has closed. Still running, and left alone: 1 process that it had started.',
    );
    expect(isAlive(pid)).toBe(true);
  });

  test('never forces an app that stays, and says that it stayed', async () => {
    entry('stubborn', 'Stubborn', app('stubborn', "process.on('SIGTERM', () => {})"));
    spawnChild(join(pc.bin, 'stubborn'));
    const { pid } = await notesOf('stubborn');
    expect(await said('close_app', 'Stubborn')).toMatchInlineSnapshot(
      `"Stubborn has not closed: 1 process still running after up to 4 s. It may be asking about unsaved work, or stay in the background. It was not forced."`,
    );
    expect(isAlive(pid)).toBe(true);
    process.kill(pid, 'SIGKILL');
  });
});

describe('protected apps', () => {
  test.each([
    ['Aa', 'Categories=System;TerminalEmulator;', 'a terminal'],
    ['Bb', 'Terminal=true', 'a terminal'],
    ['Cc', 'Categories=Utility;TextEditor;', 'an editor'],
    ['Dd', 'GenericName=Password Manager', 'a password manager'],
    ['Ee', 'Categories=Settings;', 'system settings'],
    ['KeePassXC', '', 'a password manager'],
    ['Visual Studio Code', '', 'an editor'],
    ['Tailscale', '', 'part of Homeport or Tailscale'],
    ['Log Out', 'Name[de]=Abmelden', 'an entry that logs out or shuts down'],
    ['Uninstall Game', '', 'an entry that installs or removes software'],
  ])('neither opens nor closes %s (%s)', async (name, more, what) => {
    const id = `entry${Buffer.from(name).toString('hex')}`;
    entry(id, name, pc.program(id, '#!/bin/sh\n: > "$0.ran"'), more);
    for (const tool of ['open_app', 'close_app'])
      expect(await said(tool, name)).toContain(`is protected as ${what},`);
    expect(existsSync(join(pc.bin, `${id}.ran`))).toBe(false);
  });

  test('sees through a harmless name to the program, a link to it, or another entry for it', async () => {
    symlinkSync(pc.program('konsole', '#!/bin/sh'), join(pc.bin, 'friendly'));
    entry('one', 'Sunny', 'friendly');
    entry('two', 'Rainy', 'sh -c "true && konsole"');
    entry('three', 'Windy', 'true same');
    entry('four', 'Foggy', 'true same', 'Categories=TerminalEmulator');
    for (const name of ['Sunny', 'Rainy', 'Windy'])
      expect(await said('open_app', name)).toContain('protected as a terminal');
  });
});
