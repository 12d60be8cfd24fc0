// Input that would reach something other than what the chat named.
import { afterAll, afterEach, beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { centre } from '../../../desktop-helper/rectangles.ts';
import { eventually } from '../../support/desktop/contract.js';
import { HelperClient, spawnHelper } from '../../support/desktop/helper-client.js';
import { XvfbDesktop } from '../../support/desktop/xvfb.js';
import { stopChild, until } from '../../support/homeport.js';

const BLACK = [0, 0, 0];
const desktop = new XvfbDesktop();
let helper;

beforeAll(() => desktop.start());
afterAll(() => desktop.close());
beforeEach(() => {
  helper = new HelperClient(spawnHelper(desktop.env));
  return helper.start().then(() => {});
});
afterEach(() => helper.close());

function elementsNamed(...names) {
  return until(async () => {
    const tree = (await helper.ask('read').catch(() => ({ lines: [] }))).lines.join('\n');
    const ids = names.map((name) => new RegExp(`(e\\d+) \\w+ "${name}"`).exec(tree)?.[1]);
    return ids.every(Boolean) && ids.map((element) => ({ element }));
  }, 60_000);
}

it('sends no keys while a terminal holds the keyboard without the focus', async () => {
  const secure = 'XTerm*VT100.translations: #override <Key>F5: secure()';
  const received = `${desktop.env.HOME}/grabbed`;
  const lines = () => desktop.run('cat', received).catch(() => '');
  await helper.ask('stop');
  const form = await desktop.page('Scratch pad', '<textarea></textarea>');
  onTestFinished(() => form.close());
  const terminal = desktop.spawn('xterm', [
    '-T',
    'Secure',
    '-geometry',
    '20x5+1500+800',
    '-xrm',
    secure,
    '-e',
    `cat > ${received}`,
  ]);
  onTestFinished(() => stopChild(terminal));
  await desktop.focus('Secure');
  await desktop.run('xdotool', 'key', 'F5', 'Return');
  await eventually(lines).toBe('\n');
  await helper.start();
  await helper.click(centre((await helper.window('Scratch pad')).bounds));
  await eventually(() => helper.window('Scratch pad')).toMatchObject({ active: true });
  await expect(helper.act('type', { text: 'no' })).rejects.toThrow('holds the keyboard');
  await expect(helper.act('press', { keys: ['enter'] })).rejects.toThrow('holds the keyboard');
  await helper.ask('stop');
  await desktop.run('xdotool', 'key', 'a', 'Return');
  await eventually(lines).toBe('\na\n');
});

it('clicks no element that an open list covers', async () => {
  const html = `<select aria-label="Pick" style="width:200px">${'<option>a'.repeat(9)}</select>
      <button style="position:absolute;top:70px;left:20px">Save</button>`;
  const form = await desktop.page('Open list', html);
  onTestFinished(() => form.close());
  const [pick, save] = await elementsNamed('Pick', 'Save');
  await helper.click(pick);
  await eventually(() => helper.act('move', { to: save }).catch(String)).toContain('open menu or list');
  await expect(helper.click(save)).rejects.toThrow('open menu or list');
  await helper.act('press', { keys: ['down'] });
  await helper.act('press', { keys: ['enter'] });
  await eventually(() => form.evaluate('document.querySelector("select").selectedIndex')).toBe(1);
});

const BOX = 'position:absolute;top:100px;left:20px;width:200px;height:40px';
const SAVE = `<button id="save" style="${BOX}">Save</button>`;

async function pageWith(html) {
  const log =
    '<script>clicks = []; onclick = ({ target }) => clicks.push(target.closest("[id]")?.id)</script>';
  const form = await desktop.page('Layers', log + html);
  onTestFinished(() => form.close());
  return form;
}

it.each([
  ['another control', `<button style="${BOX};z-index:2">Delete</button>`],
  ['a plain banner', `<div style="${BOX};z-index:2;background:pink">We use cookies</div>`],
  ['an empty, clear layer', '<div style="position:fixed;inset:0;z-index:2"></div>'],
])('clicks no element that lies under %s', async (_, cover) => {
  const form = await pageWith(cover + SAVE);
  const [save] = await elementsNamed('Save');
  await eventually(() => helper.act('move', { to: save }).catch(String)).toContain('is covered');
  await expect(helper.click(save)).rejects.toThrow('is covered');
  expect(await form.evaluate('clicks')).toEqual([]);
});

it.each([
  ['on top of another', `${SAVE.replace(BOX, `${BOX};z-index:2`)}<button style="${BOX}">Delete</button>`],
  ['with a badge over its middle', `${SAVE}<button style="${BOX};left:90px;width:60px">Delete</button>`],
  ['far below', SAVE.replace('100px', '3000px')],
  [
    'far below on a page that scrolls smoothly',
    `<html style="scroll-behavior:smooth">${SAVE.replace('100px', '3000px')}`,
  ],
  ['deep in a pane', `<div style="position:relative;height:60px;overflow:auto">${SAVE}</div>`],
  [
    'under a fixed header',
    `<body style="height:3000px"><div style="position:fixed;inset:0 0 auto;height:80px;z-index:2">Shop</div>
      ${SAVE.replace('100px', '620px')}<script>scrollTo(0, 600)</script>`,
  ],
  [
    'with a button of its own in the middle',
    `<a id="save" href="#" aria-label="Save" style="${BOX};text-align:center"><button id="other" style="height:40px">Delete</button></a>`,
  ],
  [
    'under the label around it',
    `<label id="save"><input type="checkbox" aria-label="Save" style="${BOX};opacity:0"><i style="${BOX}"></i></label>`,
  ],
  [
    'under the label beside it',
    `<input id="save" type="checkbox" style="${BOX};opacity:0"><label for="save" style="${BOX};height:60px"><i style="position:absolute;inset:0"></i>Save</label>`,
  ],
])('clicks an element %s', async (_, html) => {
  const form = await pageWith(html);
  const [save] = await elementsNamed('Save');
  // A busy browser can be late with the page's answer, and the element is then refused.
  await eventually(() => helper.click(save).catch(String)).toEqual({});
  await eventually(() => form.evaluate('clicks.at(-1)')).toBe('save');
});

it.each([1.5, 2])("clicks in a page and on the browser's own button at scale %s", async (scale) => {
  const scaled = await new XvfbDesktop().start({ width: 2200, height: 1800 });
  onTestFinished(() => scaled.close());
  scaled.browserFlags = [`--force-device-scale-factor=${scale}`];
  const form = await scaled.page(
    'Scaled',
    `<button style="${BOX}" onclick="window.saved = true">Save</button>`,
  );
  await helper.close();
  helper = new HelperClient(spawnHelper(scaled.env));
  await helper.start();
  const [save, reload] = await elementsNamed('Save', 'Reload');
  await eventually(() => helper.click(save).catch(String)).toEqual({});
  await eventually(() => form.evaluate('window.saved')).toBe(true);
  await Promise.all([form.waitForEvent('load'), helper.click(reload)]);
});

it('clicks no row that a GTK list has scrolled out of its pane', async () => {
  const rows = Array.from({ length: 40 }, (_, at) => `Row${at}`);
  const { child, answer } = await desktop.dialog('Rows', '--list', '--height=300', '--column=Name', ...rows);
  onTestFinished(() => stopChild(child));
  const [near, far, ok] = await elementsNamed('Row1', 'Row9', 'OK');
  await expect(helper.click(far)).rejects.toThrow(/cut off|out of view/);
  await helper.click(near);
  await helper.click(ok);
  expect(await answer).toBe('Row1\n');
});

it("blacks out the window manager's menu, which names every window", async () => {
  const menu = async () => (await helper.ask('screen')).windows.find(({ program }) => program === 'openbox');
  await helper.click({ x: 1600, y: 700 }, 'middle');
  await eventually(menu).toMatchObject({ protected: true });
  expect(await helper.colourAt(centre((await menu()).bounds))).toEqual(BLACK);
  await helper.click({ x: 100, y: 100 });
  await eventually(menu).toBeUndefined();
});

it('clicks an item of an open list by its id', async () => {
  const html = '<select aria-label="Pick"><option>Apple<option>Pear<option>Plum</select>';
  const form = await desktop.page('Fruit', html);
  onTestFinished(() => form.close());
  const [pick] = await elementsNamed('Pick');
  await helper.click(pick);
  await eventually(async () => {
    const [plum] = await elementsNamed('Plum');
    await helper.click(plum).catch(() => {});
    return form.inputValue('select');
  }).toBe('Plum');
});
