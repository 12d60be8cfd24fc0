// Under xfwm4, which composites: what a window manager, a panel or a shell draws by itself.
import { afterAll, afterEach, beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import x11 from 'x11';
import { centre } from '../../../desktop-helper/rectangles.ts';
import { eventually, WORLD } from '../../support/desktop/contract.js';
import { HelperClient, spawnHelper } from '../../support/desktop/helper-client.js';
import { XvfbDesktop } from '../../support/desktop/xvfb.js';
import { stopChild } from '../../support/homeport.js';

const [BLACK, WHITE] = [
  [0, 0, 0],
  [255, 255, 255],
];
const desktop = new XvfbDesktop();
let helper;

beforeAll(() =>
  desktop.start({ width: 1280, height: 800, manager: ['xfwm4', '--compositor=on', '--vblank=off'] }),
);
afterAll(() => desktop.close());
beforeEach(async () => {
  helper = new HelperClient(spawnHelper(desktop.env));
  await helper.start();
});
afterEach(() => helper.close());

const ask = (send) =>
  new Promise((resolve, reject) => send((error, value) => (error ? reject(error) : resolve(value))));
const shown = async (program) =>
  (await helper.ask('screen')).windows.find((window) => window.program === program);

/** A program of the test's own, which stands in for a panel or a shell. */
async function standIn() {
  const { client, screen } = await ask((reply) => x11.createClient({ display: desktop.env.DISPLAY }, reply));
  onTestFinished(() => client.terminate());
  const atom = (name) => ask((reply) => client.InternAtom(false, name, reply));
  async function open(type, { x, y, width, height }) {
    const id = client.AllocID();
    const values = { backgroundPixel: 0xffffff, overrideRedirect: Number(type !== 'DOCK') };
    client.CreateWindow(id, screen[0].root, x, y, width, height, 0, 0, 0, 0, values);
    const types = Buffer.from(Uint32Array.of(await atom(`_NET_WM_WINDOW_TYPE_${type}`)).buffer);
    client.ChangeProperty(0, id, await atom('_NET_WM_WINDOW_TYPE'), await atom('ATOM'), 32, types);
    client.MapWindow(id);
    await client.sync();
  }
  return { client, root: screen[0].root, open };
}

async function dialog() {
  const opened = await desktop.dialog('Name', '--entry');
  onTestFinished(() => stopChild(opened.child));
  return opened;
}

it('types into a dialog and blacks out a terminal, with a compositor running', async () => {
  const { client } = await standIn();
  const selection = await ask((reply) => client.InternAtom(false, '_NET_WM_CM_S0', reply));
  expect(await ask((reply) => client.GetSelectionOwner(selection, reply))).not.toBe(0);
  const terminal = desktop.spawn('xterm', [
    '-T',
    'Notes',
    '-bg',
    'white',
    '-geometry',
    '40x10+20+20',
    '-e',
    'cat',
  ]);
  onTestFinished(() => stopChild(terminal));
  await desktop.focus('Notes');
  const inside = centre((await shown('XTerm')).bounds);
  const { answer } = await dialog();
  expect(await helper.colourAt(inside)).toEqual(BLACK);
  await expect(helper.click(inside)).rejects.toThrow('protected');
  await helper.act('type', { text: `${WORLD}\n` });
  expect(await answer).toBe(`${WORLD}\n`);
  await helper.start([]);
  await eventually(() => helper.colourAt(inside)).toEqual(WHITE);
});

it("protects the window manager's own menu, which Escape closes", async () => {
  await dialog();
  await helper.act('press', { keys: ['alt', 'space'] });
  await eventually(() => shown('Xfwm4')).toMatchObject({ protected: true });
  const inside = centre((await shown('Xfwm4')).bounds);
  expect(await helper.colourAt(inside)).toEqual(BLACK);
  await expect(helper.click(inside)).rejects.toThrow("desktop's own");
  await helper.act('press', { keys: ['escape'] });
  await eventually(() => shown('Xfwm4')).toBeUndefined();
});

it("blacks out a panel's preview, and leaves the panel and its menu usable", async () => {
  const { open } = await standIn();
  const [panel, preview, menu] = [700, 500, 300].map((y) => ({ x: 100, y, width: 200, height: 100 }));
  await open('DOCK', panel);
  await open('TOOLTIP', preview);
  await open('POPUP_MENU', menu);
  const colours = async () => [await helper.colourAt(centre(preview)), await helper.colourAt(centre(menu))];
  await eventually(colours).toEqual([BLACK, WHITE]);
  await expect(helper.click(centre(preview))).rejects.toThrow('protected');
  for (const usable of [menu, panel]) expect(await helper.click(centre(usable))).toEqual({});
});

it('hides the whole screen and sends only Escape while a shell holds the keyboard with no window', async () => {
  const { client, root, open } = await standIn();
  const painted = { x: 500, y: 300, width: 200, height: 200 };
  const keys = [];
  client.on('event', ({ name, keycode }) => name === 'KeyPress' && keys.push(keycode));
  await open('NOTIFICATION', painted);
  await eventually(() => helper.colourAt(centre(painted))).toEqual(WHITE);
  await ask((reply) => client.GrabKeyboard(root, 0, 0, 1, 1, reply));
  expect(await shown('desktop shell')).toMatchObject({ protected: true });
  expect(await helper.colourAt(centre(painted))).toEqual(BLACK);
  await expect(helper.click(centre(painted))).rejects.toThrow("desktop's own");
  await expect(helper.act('type', { text: 'no\n' })).rejects.toThrow("desktop's own");
  await helper.act('press', { keys: ['escape'] });
  await eventually(() => keys).toEqual([9]);
});
