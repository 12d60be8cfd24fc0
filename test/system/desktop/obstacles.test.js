// What ends control, or keeps it from starting, on a bare X11 desktop.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { eventually } from '../../support/desktop/contract.js';
import { HelperClient, helperWithOnly, spawnHelper } from '../../support/desktop/helper-client.js';
import { KEYCODES } from '../../support/desktop/real-devices.js';
import { XvfbDesktop } from '../../support/desktop/xvfb.js';
import { spawnChild, stopChild } from '../../support/homeport.js';

const desktop = new XvfbDesktop();
beforeAll(() => desktop.start());
afterAll(() => desktop.close());

function newHelper(options, env) {
  const helper = new HelperClient(spawnHelper({ ...desktop.env, ...env }, options));
  onTestFinished(() => helper.close());
  return helper;
}

it.each([
  [
    'a keyboard',
    (keys) => [true, false].forEach((down) => keys.forEach((key) => desktop.owner.hold(key, down))),
  ],
  ['a remote desktop', (keys) => desktop.run('xdotool', 'key', keys.join('+'))],
])('stops at Ctrl+Alt+Shift+F12 from %s, which the chat cannot send', async (_, press) => {
  const helper = newHelper();
  await helper.start();
  const keys = ['ctrl', 'alt', 'shift', 'f12'];
  await expect(helper.act('press', { keys })).rejects.toThrow('kept for the owner');
  await Promise.resolve(press(keys.map((key) => KEYCODES[key])));
  await eventually(() => helper.endings).toEqual(['takeover']);
});

it('does not start while the owner holds a modifier', async () => {
  const helper = newHelper();
  desktop.owner.hold(KEYCODES.ctrl, true);
  await expect(helper.start()).rejects.toThrow('held down');
  desktop.owner.hold(KEYCODES.ctrl, false);
  expect(await helper.start()).toHaveProperty('monitors');
});

it('ends when logind says that the session is locked, and starts again once it is not', async () => {
  const [program, state] = ['loginctl', 'session-c7'].map((name) => join(desktop.env.HOME, name));
  writeFileSync(program, '#!/bin/sh\n[ "$1" = show-session ] && cat "$HOME/session-$2"\n', { mode: 0o755 });
  const lock = (hint) => writeFileSync(state, `Id=c7\nActive=yes\nIdleHint=yes\nLockedHint=${hint}\n`);
  const preload = `import programs from 'node:child_process';
    import { syncBuiltinESMExports } from 'node:module';
    const { execFile } = programs;
    programs.execFile = (file, ...rest) => execFile(file.endsWith('/loginctl') ? '${program}' : file, ...rest);
    syncBuiltinESMExports();`;
  const helper = newHelper({ preload }, { XDG_SESSION_ID: 'c7' });
  lock('no');
  await helper.start();
  lock('yes');
  await eventually(() => helper.endings).toEqual(['locked']);
  await expect(helper.start()).rejects.toThrow('The screen is locked');
  lock('no');
  await eventually(() => helper.start().catch(String)).toHaveProperty('monitors');
});

it('names each optional library that is missing, and does what it can without', async () => {
  await expect(newHelper({ file: helperWithOnly() }).start()).rejects.toThrow('The x11 library is missing');
  const { child, answer } = await desktop.dialog('Name', '--entry');
  onTestFinished(() => stopChild(child));
  const helper = newHelper({ file: helperWithOnly('x11') });
  await helper.start();
  await expect(helper.ask('capture', { maxBytes: 1e5 })).rejects.toThrow('the sharp library');
  await expect(helper.ask('read')).rejects.toThrow('the xa11y library');
  await helper.act('type', { text: 'still\n' });
  expect(await answer).toBe('still\n');
});

it('runs the gateway without any desktop library, and names the cause in the doctor', async () => {
  const program = join(dirname(helperWithOnly('@photostructure', '@vscode')), 'homeport.js');
  const env = { PATH: process.env.PATH, HOME: desktop.env.HOME, ...desktop.variables };
  const homeport = (...args) => spawnChild(process.execPath, [program, ...args], { env });
  const printed = (...args) => text(homeport(...args).stdout);
  const gateway = homeport('start', '--port', '0');
  onTestFinished(() => stopChild(gateway));
  await eventually(() => printed('status', '--json')).toContain(String(gateway.pid));
  expect(await printed('doctor')).toMatch(/Desktop +The x11 library is missing/m);
});
