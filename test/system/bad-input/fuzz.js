// Runs seeded cases, and gathers one example of each fault. HOMEPORT_TEST_SEED gives other cases.
import { inspect } from 'node:util';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { Refusal } from '../../../policy/refusal.ts';
import { rounds } from '../../support/scale.js';

const SEED = Number(process.env.HOMEPORT_TEST_SEED ?? fc.readConfigureGlobal().seed);
const BATCH = 200;
/** For a whole batch, which needs less than a second. */
const HANG_MS = 20_000;

export const TIME_LIMIT = { timeout: rounds(180_000, 3_600_000) };

const shortest = (value) =>
  inspect(value, { depth: 8, maxStringLength: 600, breakLength: Infinity }).slice(0, 1500);

/** `runBatch` tries some inputs, and notes what each throws. */
async function gather(name, cases, count, runBatch) {
  const faults = new Map();
  const note = (error, input) => {
    const kind = String(error).replace(/\d+/g, '').slice(0, 60);
    const fault = `${name}: ${String(error.stack).slice(0, 700)}\nfor ${shortest(input)}`;
    if (!(faults.get(kind)?.length < fault.length)) faults.set(kind, fault);
  };
  for (let done = 0; done < count; done += BATCH) {
    const seed = Buffer.from(name).reduce((sum, byte) => (sum * 31 + byte) | 0, SEED + done);
    await runBatch(fc.sample(cases, { seed, numRuns: Math.min(BATCH, count - done), unbiased: true }), note);
  }
  if (rounds(false, true)) console.log([`${count} cases: ${name}`, ...faults.values()].join('\n'));
  return [...faults.values()];
}

/** The faults that `check` rejects with, each with its shortest input. It also gets the number of its lane. */
export function faultsOf(name, cases, count, check, lanes = 1) {
  return gather(name, cases, count, (inputs, note) => {
    const queue = inputs.values();
    const lane = async (_, number) => {
      for (const input of queue) await check(input, number).catch((error) => note(error, input));
    };
    return Promise.all(Array.from({ length: lanes }, lane));
  });
}

/** The same for a `check` that never yields. If it hangs it is ended, which no timer could do. */
export function parserFaultsOf(name, cases, count, check) {
  return gather(name, cases, count, (inputs, note) => {
    let input;
    const work = () => {
      for (input of inputs) {
        try {
          check(input);
        } catch (error) {
          note(error, input);
        }
      }
    };
    try {
      runInNewContext('work()', { work }, { timeout: HANG_MS });
    } catch (error) {
      note(error, input);
    }
  });
}

/** What `work` gives, or undefined if it refuses. */
export function unlessRefused(work) {
  try {
    return work();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

export function insist(holds, otherwise) {
  if (!holds) throw new Error(otherwise);
}
