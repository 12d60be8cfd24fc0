import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Control } from '../../desktop-helper/control.ts';
import { Camera, packToRgb } from '../../desktop-helper/frames.ts';
import { Lookout } from '../../desktop-helper/lookout.ts';

it('packs any number of pixels as red, green and blue', () => {
  const pixel = fc.uint8Array({ minLength: 4, maxLength: 4 });
  fc.assert(
    fc.property(fc.array(pixel), (pixels) => {
      const expected = pixels.flatMap(([blue, green, red]) => [red, green, blue]);
      expect([...packToRgb(Buffer.concat(pixels))]).toEqual(expected);
    }),
  );
});

const [SECRET, PLAIN] = [7, 1];
const AREA = { x: 0, y: 0, width: 2, height: 1 };
const TERMINAL = { id: 1, title: '', programs: ['xterm'], bounds: { ...AREA, width: 1 } };
const COVER = { id: 2, title: '', programs: ['notes'], bounds: AREA, solid: AREA };

/** A desktop that goes on showing a secret for a moment after each `fade`. */
async function composited(windows, { isNew = false } = {}) {
  let fadesUntil = 0;
  const desktop = { windows, fade: () => (fadesUntil = performance.now() + 300) };
  const backEnd = {
    windows: async () => desktop.windows,
    watchWindows: (listener) => void (desktop.report = listener),
    async capture(_, into) {
      desktop.duringCapture?.();
      desktop.duringCapture = undefined;
      into.fill(performance.now() < fadesUntil ? SECRET : PLAIN);
    },
    release() {},
  };
  const control = new Control(backEnd, ['xterm'], () => {});
  await control.followWindows();
  if (!isNew) control.lookout.vouch(Infinity);
  desktop.shades = async () => {
    const shades = new Set(await new Camera(control).frame(AREA));
    await control.end('stopped');
    return [...shades];
  };
  return desktop;
}

describe.concurrent('a frame shows nothing of a protected window', () => {
  it('that is still sliding away after it has left the list', async () => {
    const desktop = await composited([TERMINAL]);
    desktop.windows = [];
    desktop.fade();
    expect(await desktop.shades()).toEqual([PLAIN]);
  });

  it('that closed just before anything was watching', async () => {
    const desktop = await composited([], { isNew: true });
    desktop.fade();
    expect(await desktop.shades()).toEqual([PLAIN]);
  });

  it.each([
    ['opened and closed', [], ['opened', 'closed'], TERMINAL],
    ['moved and came back', [TERMINAL], ['moved', 'moved'], TERMINAL],
    ['was uncovered and covered', [COVER, TERMINAL], ['moved', 'moved'], COVER],
  ])('that %s between two lists', async (_, windows, kinds, { id }) => {
    const desktop = await composited(windows);
    desktop.duringCapture = () => {
      for (const kind of kinds) desktop.report({ kind, id });
      desktop.fade();
    };
    expect(await desktop.shades()).not.toContain(SECRET);
  });
});

it('does not wait for an ordinary window that comes, moves and goes', async () => {
  const lookout = new Lookout(['xterm']);
  await lookout.list(async () => []);
  const { calmSince } = lookout;
  lookout.hear({ kind: 'opened', id: COVER.id });
  await lookout.list(async () => [COVER]);
  for (const kind of ['moved', 'closed']) lookout.hear({ kind, id: COVER.id });
  await lookout.list(async () => []);
  expect(lookout.calmSince).toBe(calmSince);
});
