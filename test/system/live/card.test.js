import { describe, expect, it, onTestFinished } from 'vitest';
import { seriousFindings } from '../../support/browser.js';
import { startChat, startInControl } from '../../support/desktop/chat.js';
import { stopChild, until } from '../../support/homeport.js';
import { useLiveDesktop } from '../../support/live/live-desktop.js';
import { showPattern, STRIP } from '../../support/live/pattern.js';
import { videoProcesses, WITHOUT } from '../../support/live/watching.js';

const live = useLiveDesktop();
const JPEG = { ...WITHOUT.webrtc, ...WITHOUT.socket };
const WAYS = [
  ['WebRTC', {}],
  ['WebSocket', WITHOUT.webrtc],
  ['JPEG', JPEG],
];

/** A white terminal, which is protected unless it goes by another name. */
async function whiteWindow(title, place, name = 'xterm') {
  const look = ['-bg', 'white', '-geometry', `40x10${place}`, '-name', name, '-T', title];
  const child = live.desktop.spawn('xterm', [...look, '-e', 'sleep', '600']);
  onTestFinished(() => stopChild(child));
  await live.desktop.focus(title);
  return child;
}

async function paintDesktop(colour) {
  await live.desktop.run('xsetroot', '-solid', colour);
  onTestFinished(() => live.desktop.run('xsetroot', '-solid', 'black'));
}

describe.each(WAYS)('over %s the card', (transport, options) => {
  it('shows the pointer, marks a click and captions actions without spelling what is typed', async () => {
    const pc = await startInControl(live.desktop, { config: { desktop: { unprotect: ['*term'] } } });
    await whiteWindow('Notes', '+600+300');
    const { frame, uses } = await live.watch(pc, options);
    await uses(transport);
    const caption = (text) => frame.locator('.caption').getByText(text, { exact: true }).waitFor();
    await pc.ok('take_screenshot');
    await caption('Took a screenshot');
    const mark = frame.waitForFunction(() => document.querySelector('.click')?.style.cssText);
    await pc.ok('click', { x: 640, y: 360, count: 2 });
    expect(await (await mark).jsonValue()).toBe('left: 50%; top: 50%;');
    await caption('Double-clicked');
    await pc.ok('move_mouse', { x: 320, y: 540 });
    await caption('Moved the pointer');
    expect(await frame.locator('.pointer').getAttribute('style')).toBe('left: 25%; top: 75%;');
    await pc.ok('type_text', { text: 'hunter2' });
    await caption('Typed 7 characters');
    await pc.ok('press_key', { keys: 'x' });
    await caption('Pressed a key');
    await pc.ok('press_key', { keys: 'ctrl+l' });
    await caption('Pressed Ctrl+L');
  });

  it('never shows a protected window, even as it opens, moves and closes', async () => {
    await paintDesktop('blue');
    const pc = await startInControl(live.desktop);
    const { frame, uses } = await live.watch(pc, options);
    await uses(transport);
    await frame.evaluate(() => {
      window.brightest = 0;
      setInterval(() => {
        for (const x of [700, 800, 1000])
          window.brightest = Math.max(window.brightest, window.colourAt(x, 400)?.[0] ?? 0);
      }, 15);
    });
    const becomes = (x, isBlue) =>
      until(async () => (await frame.evaluate((left) => window.colourAt(left, 400)[2] > 128, x)) === isBlue);
    const terminal = await whiteWindow('Secrets', '+600+300');
    await becomes(700, false);
    for (const x of ['700', '800', '900'])
      await live.desktop.run('xdotool', 'search', '--name', 'Secrets', 'windowmove', x, '300');
    await becomes(1000, false);
    await becomes(700, true);
    await stopChild(terminal);
    await becomes(1000, true);
    expect(await frame.evaluate(() => window.brightest)).toBeLessThan(80);
  });
});

describe('the card', () => {
  it('never shows a protected window that flashes up between two lists of the windows', async () => {
    const pc = await startInControl(live.desktop, { config: { desktop: { protect: ['title:flash'] } } });
    const card = await live.watch(pc, WITHOUT.webrtc);
    const { frame, uses } = card;
    await uses('WebSocket');
    await frame.evaluate(() => {
      window.brightest = 0;
      setInterval(() => (window.brightest = Math.max(window.brightest, window.colourAt(700, 400)[0])), 15);
    });
    for (let round = 0; round < 4; round++) {
      await live.pattern.flash('flash', { x: 600, y: 300 });
      await card.sees(live.pattern);
    }
    expect(await frame.evaluate(() => window.brightest)).toBeLessThan(80);
  });

  it('follows the active window to a monitor of another size', async () => {
    const { desktop } = live;
    for (const monitor of ['left 720/1x720/1+0+0 screen', 'right 560/1x501/1+720+0 none'])
      await desktop.run('xrandr', '--setmonitor', ...monitor.split(' '));
    onTestFinished(() => desktop.run('xrandr', '--delmonitor', 'left', '--delmonitor', 'right'));
    const onTheRight = await showPattern(desktop, { x: 720 + STRIP.x });
    onTestFinished(() => onTheRight.close());
    const pc = await startInControl(desktop);
    const card = await live.watch(pc, { monitorWidth: 560 });
    await card.uses('WebRTC');
    await card.frame.getByText('Monitor 1 of 2').waitFor();
    await whiteWindow('Right', '+900+300');
    await card.frame.getByText('Monitor 2 of 2').waitFor();
    await card.sees(onTheRight);
    expect(await card.frame.evaluate(() => document.querySelector('video').videoHeight)).toBe(500);
  });

  it('gives way to a newer one, and can take the picture back', async () => {
    const pc = await startInControl(live.desktop);
    const older = await live.watch(pc);
    await older.uses('WebRTC');
    const newer = await live.watch(pc);
    await older.frame.getByText('A newer card shows the desktop now.').waitFor();
    await newer.sees(live.pattern);
    await older.frame.getByRole('button', { name: 'Watch here' }).click();
    await newer.frame.getByText('A newer card shows the desktop now.').waitFor();
    expect(await older.sees(live.pattern)).toBe(true);
  });

  it('has nothing captured while it is scrolled out of sight', async () => {
    const pc = await startInControl(live.desktop);
    const card = await live.watch(pc);
    await card.uses('WebRTC');
    const moveDown = (top) => card.page.evaluate((to) => (document.body.style.paddingTop = to), top);
    await moveDown('3000px');
    await until(() => !videoProcesses(pc.child.pid).video);
    expect((await pc.audit()).findLast(({ action }) => action === 'live_view').detail).toBe(
      'The card went out of sight.',
    );
    await moveDown('0');
    await card.sees(live.pattern);
  });

  it('waits for the approval that follows a takeover', async () => {
    const pc = await startInControl(live.desktop, { config: { limits: { answerSeconds: 1 } } });
    live.desktop.owner.moveMouse();
    await until(async () => (await pc.call('get_screen_info')).isError);
    const card = await live.watch(pc, { tool: 'start_desktop_control' });
    await card.frame.getByText('Desktop control is waiting for your approval.').waitFor();
    await pc.json('approve', (await pc.json('approvals'))[0].id);
    expect(await card.sees(live.pattern)).toBe(true);
  });

  it('says why when control cannot start', async () => {
    const pc = await startChat({ variables: {} });
    const card = await live.watch(pc, { tool: 'start_desktop_control' });
    await card.frame.getByText('There is no display.').waitFor();
    expect(card.calls).toEqual([]);
  });

  it('fits a phone in either theme, and fills the screen on request', async () => {
    const pc = await startInControl(live.desktop, { config: { name: '<b>studio</b> '.repeat(4) } });
    const { frame, page, uses, setTheme } = await live.watch(pc, { ...JPEG, width: 360 });
    await uses('JPEG');
    for (const theme of ['dark', 'light']) {
      await setTheme(theme);
      await frame.waitForFunction((name) => document.documentElement.dataset.theme === name, theme);
      expect(await seriousFindings(frame)).toEqual([]);
    }
    expect(await frame.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
    expect(await frame.locator('h1').textContent()).toContain('<b>studio</b>');
    await page.setViewportSize({ width: 1400, height: 600 });
    await frame.getByRole('button', { name: 'Full screen' }).click();
    await frame.getByRole('button', { name: 'Leave full screen' }).waitFor();
    const { width, height, y } = await until(async () => {
      const box = await frame.locator('.picture').boundingBox();
      return box.width > 800 && box;
    });
    expect(width / height).toBeCloseTo(16 / 9, 1);
    expect(y + height).toBeLessThan(600);
  });
});
