// The Windows back end under Wine. The lock query is answered by a stand-in for wtsapi32.dll.
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { centre } from '../../../desktop-helper/rectangles.ts';
import { backEndContract, eventually } from '../../support/desktop/contract.js';
import { until } from '../../support/homeport.js';
import { WineDesktop } from '../../support/windows-desktop/wine-desktop.js';
import { NODE, WINDOWS_BIN } from '../../support/wine.js';

const desktop = new WineDesktop();
const pad = {
  title: 'Pad é',
  text: () => desktop.ask('text'),
  buttons: () => desktop.ask('buttons'),
  async reset() {
    // Wine reports a real move when one of its windows opens under the X pointer.
    await desktop.x.run('xdotool', 'mousemove', '1260', '780');
    await until(() => desktop.ask('reset'), 60_000);
  },
};

beforeAll(() => desktop.start());
afterAll(() => desktop.close());
afterEach(() => desktop.setSession());

describe('the contract', () => {
  backEndContract({
    pad,
    helper: () => desktop.helper(),
    // Wine sees only the input that reaches one of its windows.
    moveMouse: () => desktop.x.run('xdotool', 'mousemove', '500', '300', 'mousemove', '510', '310'),
    pressKey: () => desktop.x.owner.pressKey(),
  });
});

describe('on Windows', () => {
  const MIDDLE = { x: 350, y: 350 };
  const leftIsDown = async () => ((await desktop.ask('user', 'GetAsyncKeyState', 1)) & 0x8000) !== 0;
  const border = () => desktop.ask('user', 'FindWindowW', 'HomeportBorder', 0);
  let helper;

  /** Opens a second window. The window manager first places it as it likes. */
  async function cover(bounds) {
    const id = await desktop.ask('cover', bounds);
    await desktop.x.focus('Cover');
    await eventually(async () => {
      await desktop.ask('user', 'MoveWindow', id, ...Object.values(bounds), 1);
      return (await helper.window('Cover')).bounds;
    }).toEqual(bounds);
  }

  beforeEach(async () => {
    await pad.reset();
    helper = desktop.helper();
    await helper.start();
  });
  afterEach(() => helper.close());

  it('lists monitors and windows, and leaves out the border', async () => {
    const { monitors, windows } = await helper.ask('screen');
    expect(monitors).toMatchObject([
      { primary: true, bounds: { x: 0, y: 0, width: 960, height: 800 } },
      { primary: false, bounds: { x: -320, y: 0, width: 320, height: 800 } },
    ]);
    expect(windows).toMatchObject([{ title: pad.title, program: 'node', active: true, protected: false }]);
  });

  it('gives the live card a frame when the screen changes, which it finds by polling', async () => {
    const video = desktop.helper('video');
    onTestFinished(() => video.close());
    await video.ask('prepare', { protectedWindows: [], longestSide: 1280 });
    const next = ({ picture, scene }) =>
      video.ask('still', { picture, scene: scene.version, maxBytes: 100_000 });
    const first = await next({ picture: 0, scene: { version: 0 } });
    expect(first.scene).toMatchObject({ monitor: 'Monitor 1 of 2', shape: 960 / 800 });
    await helper.act('type', { text: 'Seen live' });
    expect(await until(async () => (await next(first)).jpeg)).not.toBe(first.jpeg);
  });

  it('shows a gold border on the second monitor too, which lets clicks through, until control stops', async () => {
    const edge = { x: -2, y: 350 };
    await eventually(async () => (await helper.colourAt(edge)).map((part) => Math.round(part / 32))).toEqual([
      8, 7, 0,
    ]);
    await cover({ x: -150, y: 200, width: 300, height: 300 });
    await helper.click(edge, 'middle');
    await eventually(() => pad.buttons()).toEqual(['middle down', 'middle up']);
    await helper.ask('stop');
    expect(await border()).toBe(0);
  });

  it('reaches the very pixel, on both monitors', async () => {
    for (const to of [
      { x: -320, y: 0 },
      { x: 959, y: 799 },
      { x: 641, y: 1 },
      { x: -1, y: 797 },
    ]) {
      await helper.act('move', { to });
      expect((await helper.ask('screen')).pointer).toEqual(to);
    }
  });

  it('right-clicks, scrolls and drags', async () => {
    await helper.click(MIDDLE, 'right');
    await helper.act('scroll', { at: MIDDLE, dx: 1, dy: 1 });
    await helper.act('drag', { from: MIDDLE, to: { x: 400, y: 400 }, button: 'left' });
    await eventually(() => pad.buttons()).toEqual([
      'right down',
      'right up',
      'wheel -120',
      'side wheel 120',
      'left down',
      'left up',
    ]);
  });

  it("finds a chord's key on the layout, or refuses it", async () => {
    await helper.act('press', { keys: ['shift', '/'] });
    await expect(helper.act('press', { keys: ['ctrl', '日'] })).rejects.toThrow('no such key');
    await eventually(() => pad.text()).toBe('?');
  });

  it('types exactly with Caps Lock on', async () => {
    await helper.ask('stop');
    await desktop.ask('key', 0x14);
    await eventually(async () => (await desktop.ask('user', 'GetKeyState', 0x14)) & 1).toBe(1);
    await helper.start();
    await helper.act('type', { text: 'aB é1' });
    await eventually(() => pad.text()).toBe('aB é1');
    await desktop.ask('key', 0x14);
  });

  it("takes another program's input, such as an on-screen keyboard's, for the owner's", async () => {
    await desktop.ask('key', 0x10);
    await eventually(() => helper.endings).toEqual(['takeover']);
    await eventually(border).toBe(0);
  });

  it('does not start while a modifier is held', async () => {
    await helper.ask('stop');
    await desktop.ask('user', 'keybd_event', 0xa3, 0, 1, 0);
    await expect(helper.start()).rejects.toThrow('held down');
    await desktop.ask('user', 'keybd_event', 0xa3, 0, 3, 0);
    await helper.start();
  });

  it('gives no click to a protected window that a dialog has disabled', async () => {
    await cover({ x: 100, y: 200, width: 200, height: 200 });
    const { id } = await helper.window('Cover');
    await helper.start(['title:Cover']);
    await desktop.ask('user', 'EnableWindow', id, 0);
    await expect(helper.click({ x: 200, y: 300 })).rejects.toThrow('protected');
  });

  it('turns the wheel only over the active window, where Windows would send it there anyway', async () => {
    await cover({ x: 100, y: 200, width: 200, height: 200 });
    await expect(helper.act('scroll', { at: { x: 500, y: 300 }, dx: 0, dy: 1 })).rejects.toThrow(
      'only the active',
    );
  });

  it('blacks out a protected window only where another does not cover it', async () => {
    await helper.start([`title:${pad.title}`]);
    await cover({ x: 100, y: 200, width: 200, height: 200 });
    await eventually(async () => Math.min(...(await helper.colourAt({ x: 200, y: 300 })))).toBeGreaterThan(
      100,
    );
    expect(await helper.colourAt({ x: 500, y: 300 })).toEqual([0, 0, 0]);
  });

  it.each([
    ['a console', ['start', 'cmd', '/c', 'pause']],
    ['the Run dialog', ['rundll32', 'shell32.dll,#61']],
  ])('protects %s', async (_, command) => {
    desktop.wine.start(...command);
    const active = async () => (await helper.ask('screen')).windows.find((window) => window.active);
    await eventually(active).toMatchObject({ protected: true });
    await expect(helper.act('type', { text: 'no' })).rejects.toThrow('protected window');
    const { id, bounds } = await active();
    expect(await helper.colourAt(centre(bounds))).toEqual([0, 0, 0]);
    await desktop.ask('user', 'PostMessageW', id, 0x10, 0, 0);
    await eventually(() => desktop.ask('user', 'IsWindow', id)).toBe(0);
  });

  it.each([
    ['is locked', { flags: 0 }, 'The screen is locked'],
    ['is disconnected', { state: 4 }, 'has no display'],
    ['is in an unknown state', { flags: -1 }, 'would not say'],
    ['cannot be asked about', { fails: true }, 'would not say'],
  ])('ends control, and starts no more, when the session %s', async (_, session, cause) => {
    desktop.setSession(session);
    await expect(helper.act('type', { text: 'no' })).rejects.toThrow();
    await eventually(() => helper.endings).toEqual(['locked']);
    await expect(helper.start()).rejects.toThrow(cause);
    expect((await helper.ask('probe')).obstacle).toContain(cause);
    expect(await pad.text()).toBe('');
  });

  it('lets go of the button, and loses the border, when the helper is killed in a drag', async () => {
    await desktop.ask('killOnPress');
    await helper.act('drag', { from: MIDDLE, to: { x: 400, y: 400 }, button: 'left' }).catch(() => {});
    await eventually(() => helper.child.exitCode).not.toBeNull();
    await eventually(() => pad.buttons()).toEqual(['left down', 'left up']);
    expect([await leftIsDown(), await border()]).toEqual([false, 0]);
  });
});

it('lets a chat see and type through MCP, until the owner takes over', async () => {
  const { wine } = desktop;
  await pad.reset();
  wine.start(NODE, WINDOWS_BIN, 'start');
  await until(async () => (await wine.cli('status')).code === 0, 60_000);
  const { token } = await wine.json('token', 'chat', '--scope', 'pc.desktop');
  const call = (tool, args) => wine.call(token, tool, args);

  expect((await call('start_desktop_control')).text).toContain(pad.title);
  expect((await call('take_screenshot')).content[1].mimeType).toBe('image/jpeg');
  await call('click', { x: 350, y: 350 });
  await call('type_text', { text: 'Zoë 李' });
  await eventually(() => pad.text()).toBe('Zoë 李');
  expect(await pad.buttons()).toEqual(['left down', 'left up']);
  // Wine has no accessibility tree to give.
  expect(await call('read_screen')).toMatchObject({
    isError: true,
    text: expect.stringContaining('Use a screenshot'),
  });

  desktop.x.owner.pressKey();
  await eventually(async () => (await call('get_screen_info')).text).toContain('took over');
  expect(await wine.json('presence')).toMatchObject({ atPc: true });
  await wine.json('config', 'set', 'limits.presenceSeconds', '3');
  await eventually(() => wine.json('presence')).toMatchObject({ atPc: false });
  await eventually(() => {
    desktop.x.owner.pressKey();
    return wine.json('presence');
  }).toMatchObject({ atPc: true });
  desktop.setSession({ flags: 0 });
  expect(await wine.json('presence')).toMatchObject({ atPc: false, because: 'The screen is locked.' });
});
