import { beforeAll, describe, expect, it } from 'vitest';
import { startHomeport } from '../../../support/homeport.js';
import { event, falling, range, statusOf } from './logs.js';

let pc;
beforeAll(async () => {
  pc = await startHomeport();
  pc.program('nvidia-smi', '#!/bin/sh\necho "No devices were found"\n');
});
const status = (content, name) => statusOf(pc, content, { name });
const hundred = range(10, 1000, 10);

describe('TensorBoard event files', () => {
  const tensor = (write) => (writer, value) =>
    writer.writeMessage(8, () => {
      writer.writeVarintField(1, 1);
      write(writer, value);
    });

  it.each([
    ['simple values', (writer, value) => writer.writeFloatField(2, value)],
    ['tensors of floats', tensor((writer, value) => writer.writePackedFloat(5, [value]))],
    [
      'tensors of bytes',
      tensor((writer, value) => writer.writeBytesField(4, new Uint8Array(Float32Array.of(value).buffer))),
    ],
  ])('reads %s between a large image and a half-written record', async (_name, write) => {
    const image = event(0, 0, 'samples', (writer) => writer.writeBytesField(4, Buffer.alloc(700_000, 7)));
    const scalars = hundred.map((step) =>
      event(step, step / 4, 'train/loss', (writer) => write(writer, Number(falling(step)))),
    );
    const file = Buffer.concat([image, ...scalars, image, scalars[0].subarray(0, 20)]);
    expect(await status(file, 'events.out.tfevents.1700000000.pc')).toMatch(
      /improving.*\nstep 1000, 4.0 it\/s\ntrain\/loss 0.5, down/,
    );
  });

  it('passes over a time that is none', async () => {
    const scalar = (step, seconds) =>
      event(step, seconds, 'loss', (writer) => writer.writeFloatField(2, 0.5));
    const file = Buffer.concat([scalar(1, 1), scalar(2, 2), scalar(3, NaN)]);
    expect(await status(file, 'events.out.tfevents.1700000000.pc')).toMatch(/^Training is running/);
  });
});
