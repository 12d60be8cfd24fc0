import fc from 'fast-check';
import { expect, it } from 'vitest';
import { scaledSize } from '../../desktop-helper/video/encoder.ts';
import { FlvReader } from '../../desktop-helper/video/flv.ts';
import { payloads } from '../../desktop-helper/video/packets.ts';

const bytes = (hex) => Buffer.from(hex.replaceAll(' ', ''), 'hex');

function tag(type, hex) {
  const header = Buffer.alloc(11);
  header.writeUInt8(type);
  header.writeUIntBE(bytes(hex).length, 1, 3);
  return [header, bytes(hex), Buffer.alloc(4)];
}

it("reads the same frames however ffmpeg's output is split", () => {
  const flv = Buffer.concat([
    bytes('464c56 01 01 00000009 00000000'),
    ...tag(18, '0200'),
    ...tag(9, '17 00 000000 01 42c01f ff e1 0002 6742 01 0002 68ce'),
    ...tag(9, '17 01 000000 00000002 0605 00000003 65aabb'),
    ...tag(9, '27 01 000000 00000002 41cc'),
  ]);
  fc.assert(
    fc.property(fc.array(fc.nat(flv.length)), (cuts) => {
      const reader = new FlvReader();
      const starts = [0, ...cuts.toSorted((a, b) => a - b)];
      const frames = starts.flatMap((start, index) => reader.read(flv.subarray(start, starts[index + 1])));
      expect(frames).toEqual([['6742', '68ce', '65aabb'].map(bytes), [bytes('41cc')]]);
    }),
  );
});

it('cuts a unit of any size into packets that fit, and loses nothing', () => {
  for (const size of [1101, 2197, 2198, 50_000]) {
    const unit = Buffer.from(Array.from({ length: size }, (_, at) => (0x65 + at) % 251));
    const parts = payloads([unit]);
    expect(parts.every(({ length }) => length > 2 && length <= 1100)).toBe(true);
    expect(parts.map((part) => part.toString('hex', 0, 2)).join()).toMatch(/^7c85,(?:7c05,)*7c45$/);
    expect(Buffer.concat(parts.map((part) => part.subarray(2))).equals(unit.subarray(1))).toBe(true);
  }
});

it.each([
  [3840, 2160, 1280, 720],
  [1080, 1920, 720, 1280],
  [1023, 767, 1022, 766],
])('encodes %i×%i at %i×%i', (width, height, ...scaled) => {
  expect(Object.values(scaledSize({ width, height }, 1280))).toEqual(scaled);
});
