// The desktop helper, with no display, and what it reads from a browser and from ffmpeg.
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { within } from '../../../connector/calls/within.ts';
import { chord, recordedChord } from '../../../connector/tools/desktop/keys.ts';
import { confined } from '../../../connector/tools/live/offer.ts';
import { HELPER_FILE } from '../../../desktop-helper/protocol.ts';
import { Encoder } from '../../../desktop-helper/video/encoder.ts';
import { FlvReader } from '../../../desktop-helper/video/flv.ts';
import { BIN, Homeport, spawnChild } from '../../support/homeport.js';
import { rounds } from '../../support/scale.js';
import { damaged, damagedBytes, damagedJson } from './damage.js';
import { faultsOf, insist, parserFaultsOf, TIME_LIMIT, unlessRefused } from './fuzz.js';

const area = { x: 0, y: 0, width: 9, height: 9 };
const REQUESTS = Object.entries({
  ping: {},
  probe: {},
  start: { protectedWindows: ['*term', 'title:Homeport'] },
  stop: {},
  capture: { area, maxBytes: 1000 },
  settle: { timeoutMs: 1 },
  read: { window: 1 },
  act: { kind: 'click', at: { x: 1, y: 1 }, button: 'left', count: 1 },
  prepare: { protectedWindows: [], longestSide: 320 },
  heardOnSocket: { id: 1, mark: 2 },
}).map(([method, params]) => ({ method, params }));

it.for(['desktop', 'video'])('the %s helper answers each damaged request', TIME_LIMIT, async (role) => {
  const stdio = ['ignore', 'inherit', 'inherit', 'ipc'];
  const helper = spawnChild(process.execPath, [join(dirname(BIN), HELPER_FILE), role], { env: {}, stdio });
  let id = 0;
  const faults = await faultsOf(
    `${role} helper`,
    damagedJson(REQUESTS),
    rounds(200, 4000),
    async (request) => {
      helper.send({ ...request, id: ++id });
      const [answer] = (await within(20_000, once(helper, 'message'))) ?? [];
      insist(answer?.id === id, 'No answer');
    },
  );
  expect(faults).toEqual([]);
  expect(helper.exitCode).toBeNull();
});

it('a damaged shortcut is refused or read', TIME_LIMIT, async () => {
  const faults = await parserFaultsOf(
    'shortcuts',
    damaged(['ctrl+shift+t', 'Page Down', 'cmd++', 'é']),
    rounds(200, 4000),
    (keys) => {
      insist(chord.safeParse(keys).data?.every((key) => typeof key === 'string') ?? true, 'A key is no text');
      recordedChord(keys);
    },
  );
  expect(faults).toEqual([]);
});

it('a damaged offer keeps no address to send to', TIME_LIMIT, async () => {
  const offer =
    'v=0\r\nm=video 9 UDP/TLS/RTP/SAVPF 96\r\na=candidate:1 1 udp 9 127.0.0.1 9 typ host\r\na=end-of-candidates\r\n';
  const faults = await parserFaultsOf('offers', damaged([offer]), rounds(200, 4000), (text) => {
    const lines = (unlessRefused(() => confined(text, [])) ?? '').split(/[\r\n]/);
    insist(!lines.some((line) => line.trim().startsWith('a=candidate')), 'A candidate is left');
  });
  expect(faults).toEqual([]);
});

it('damaged video fails its encoder at worst', TIME_LIMIT, async () => {
  const tag = (hex) => `09${(hex.length / 2).toString(16).padStart(6, '0')}${'00'.repeat(7)}${hex}00000000`;
  const tags = [
    '17000000000142001fffe100026742010002' + '68ce',
    '1701000000' + '000000026588',
    '2701000000' + '00000002419a',
  ];
  const video = Buffer.from(`464c5601010000000900000000${tags.map(tag).join('')}`, 'hex');
  expect(new FlvReader().read(video)).toHaveLength(2);
  let unreadable;
  const faults = await parserFaultsOf(
    'video',
    fc.tuple(damagedBytes([video]), fc.nat(99)),
    rounds(200, 4000),
    ([bytes, at]) => {
      const reader = new FlvReader();
      try {
        for (const part of [bytes.subarray(0, at), bytes.subarray(at)]) reader.read(part);
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        unreadable = bytes;
      }
    },
  );
  expect(faults).toEqual([]);

  const pc = new Homeport();
  const ffmpeg = pc.program('ffmpeg', `#!/bin/sh\ncat '${pc.write('video.flv', unreadable)}'\n`);
  const cause = new Promise((onFailed) => new Encoder(ffmpeg, area, 320, { onFailed, onFrame() {} }));
  expect(await cause).toBe('It wrote damaged video.');
});
