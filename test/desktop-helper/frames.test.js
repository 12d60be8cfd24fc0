import fc from 'fast-check';
import { expect, it } from 'vitest';
import { packToRgb } from '../../desktop-helper/frames.ts';

it('packs any number of pixels as red, green and blue', () => {
  const pixel = fc.uint8Array({ minLength: 4, maxLength: 4 });
  fc.assert(
    fc.property(fc.array(pixel), (pixels) => {
      const expected = pixels.flatMap(([blue, green, red]) => [red, green, blue]);
      expect([...packToRgb(Buffer.concat(pixels))]).toEqual(expected);
    }),
  );
});
