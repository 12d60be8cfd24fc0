import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { event, falling, range } from '../../connector/tools/training/logs.js';
import { rounds } from '../../support/scale.js';
import { damaged, damagedBytes, ODD_NUMBERS, oddText } from './damage.js';
import { faultsOf, insist, TIME_LIMIT } from './fuzz.js';
import { BUILD_LOGS, SECRET_LINES, TOKEN, TRAINING_LOGS } from './samples.js';
import { startTarget } from './target.js';

let pc, connector;
beforeAll(async () => {
  pc = await startTarget();
  // Or each status would start a program.
  rmSync(join(pc.bin, 'nvidia-smi'));
  connector = await pc.connect(['pc.observe']);
});
afterAll(() => pc.close());

/** What a sum that went wrong leaves in a sentence. */
const NONSENSE =
  /\bundefined\b|\[object |Invalid Date|(?:NaN|Infinity|∞) ?(?:%|it\/s|s\/it|steps|s\b|min|h\b|d\b|days)|about -/;

async function faultsIn(name, contents, count, tools) {
  const faults = await faultsOf(
    name,
    contents,
    count,
    async (content, lane) => {
      const path = pc.write(`fuzzed/${lane}/${name}`, content);
      for (const tool of tools) {
        const { text } = await connector.call(tool, { path });
        insist(
          tool !== 'get_training_status' || !NONSENSE.test(text),
          `${NONSENSE.exec(text)?.[0]} in: ${text}`,
        );
      }
      rmSync(path);
    },
    4,
  );
  return [...faults, ...pc.harm()];
}

const SAVED = [
  (text) => text,
  (text) => text.replaceAll('\n', '\r\n'),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
];

/** The secret goes in last and on lines of its own, since half a secret is not recognised. */
const withASecret = (sample) =>
  fc
    .tuple(
      damaged([sample], [sample, ...Object.values(TRAINING_LOGS)]),
      fc.constantFrom('', ...SECRET_LINES),
      fc.nat(30),
      fc.constantFrom(...SAVED),
    )
    .map(([text, secret, line, save]) =>
      save(secret ? text.split('\n').toSpliced(line, 0, secret).join('\n') : text),
    );

it.for(Object.keys(TRAINING_LOGS))('a damaged %s gets a sensible status', TIME_LIMIT, async (name) => {
  const logs = withASecret(TRAINING_LOGS[name]);
  expect(await faultsIn(name, logs, rounds(25, 400), ['get_training_status'])).toEqual([]);
});

it.for(Object.keys(BUILD_LOGS))('a damaged %s is diagnosed and read', TIME_LIMIT, async (name) => {
  const logs = withASecret(BUILD_LOGS[name]);
  expect(await faultsIn(name, logs, rounds(15, 150), ['diagnose_log', 'tail_file', 'read_file'])).toEqual([]);
});

it('a damaged event file gets a sensible status', TIME_LIMIT, async () => {
  const scalar = (step, seconds, tag, value) =>
    event(step, seconds, tag, (writer) => writer.writeFloatField(2, value));
  const whole = Buffer.concat(range(1, 20).map((step) => scalar(step, step, 'loss', Number(falling(step)))));
  const number = fc.constantFrom(...ODD_NUMBERS, NaN, Infinity);
  const tag = fc.oneof(fc.constantFrom('loss', 'epoch', `loss/${TOKEN}`), oddText);
  // Sound checksums around unsound contents.
  const record = fc.oneof(
    fc.tuple(fc.nat(), number, tag, number).map((parts) => scalar(...parts)),
    fc.uint8Array().map((bytes) => event(30, 30, 'loss', (writer) => writer.writeBytesField(8, bytes))),
  );
  const files = fc.oneof(
    damagedBytes([whole]),
    fc.array(record, { maxLength: 6 }).map((records) => Buffer.concat([whole, ...records])),
  );
  expect(await faultsIn('events.out.tfevents.1', files, rounds(80, 1000), ['get_training_status'])).toEqual(
    [],
  );
});
