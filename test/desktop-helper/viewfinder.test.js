// The timing rules of the video, on a screen of two pixels and a clock that the test moves.
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Control } from '../../desktop-helper/control.ts';
import { Outlet } from '../../desktop-helper/video/outlet.ts';
import { Stage } from '../../desktop-helper/video/stage.ts';
import { Viewfinder } from '../../desktop-helper/video/viewfinder.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

async function tinyScreen() {
  const screen = { shade: 9 };
  const backEnd = {
    monitors: async () => [{ primary: true, bounds: { x: 0, y: 0, width: 2, height: 1 } }],
    windows: async () => [],
    pointer: async () => ({ x: 0, y: 0 }),
    capture: async (_, into) => into.fill(screen.shade),
    watchRepaints: async (listener) => (screen.repaint = listener) && (() => {}),
  };
  const stage = new Stage(new Control(backEnd, [], () => {}));
  await stage.listen();
  stage.control.lookout.vouch(Infinity);
  screen.viewfinder = new Viewfinder(stage, 32);
  screen.look = () => screen.viewfinder.look();
  return screen;
}

it('rests until a repaint, and polls once a change has come without one', async () => {
  const screen = await tinyScreen();
  await screen.look();
  expect(screen.viewfinder.due).toBe(Infinity);
  screen.shade++;
  screen.repaint();
  expect(screen.viewfinder.due).toBeLessThan(Infinity);
  await screen.look();
  expect(screen.viewfinder.due).toBe(Infinity);
  screen.shade++;
  await screen.look();
  expect(screen.viewfinder.due).toBeLessThan(Infinity);
});

it('keeps the full rate on a long link, and waits once a queue builds on it', () => {
  const outlet = new Outlet({ send() {}, tell() {} });
  outlet.send([]);
  vi.advanceTimersByTime(300);
  outlet.heard(1);
  let sent = 0;
  for (; outlet.hasRoom; sent++) {
    outlet.send([]);
    vi.advanceTimersByTime(32);
  }
  expect(sent).toBe(14);
  outlet.heard(1 + sent);
  expect(outlet.hasRoom).toBe(true);
});
