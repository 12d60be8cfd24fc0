import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Control } from '../../desktop-helper/control.ts';
import { Camera, packToRgb } from '../../desktop-helper/frames.ts';

it('packs any number of pixels as red, green and blue', () => {
  const pixel = fc.uint8Array({ minLength: 4, maxLength: 4 });
  fc.assert(
    fc.property(fc.array(pixel), (pixels) => {
      const expected = pixels.flatMap(([blue, green, red]) => [red, green, blue]);
      expect([...packToRgb(Buffer.concat(pixels))]).toEqual(expected);
    }),
  );
});

it('shows nothing of a protected window that is still sliding away after it has left the list', async () => {
  const SECRET = 7;
  const terminal = { title: '', programs: ['xterm'], bounds: { x: 0, y: 0, width: 1, height: 1 } };
  let [windows, sliding] = [[terminal], true];
  const compositor = {
    windows: async () => windows,
    capture: async (_, into) => void into.fill(sliding ? SECRET : 1),
  };
  const control = new Control(compositor, ['xterm'], () => {});
  await control.windows();
  windows = [];
  setTimeout(() => (sliding = false), 50);
  const pixels = await new Camera(control).frame({ x: 0, y: 0, width: 2, height: 1 });
  expect(new Set(pixels)).toEqual(new Set([1]));
});
