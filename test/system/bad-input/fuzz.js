// Runs seeded cases, and gathers one example of each fault. HOMEPORT_TEST_SEED gives other cases.
import { inspect } from 'node:util';
import { createContext, Script } from 'node:vm';
import fc from 'fast-check';
import { Refusal } from '../../../policy/refusal.ts';
import { rounds } from '../../support/scale.js';

const SEED = Number(process.env.HOMEPORT_TEST_SEED ?? fc.readConfigureGlobal().seed);
const BATCH = 200;
/** Thousands of times what a case needs. */
const HANG_MS = 5000;

export const TIME_LIMIT = { timeout: rounds(180_000, 3_600_000) };

const shortest = (value) =>
  inspect(value, { depth: 8, maxStringLength: 600, breakLength: Infinity }).slice(0, 1500);

/** The faults that `check` throws for `count` cases, each with its shortest input. */
export async function faultsOf(name, cases, count, check) {
  const faults = new Map();
  for (let done = 0; done < count; done += BATCH) {
    const seed = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) | 0, SEED + done);
    for (const input of fc.sample(cases, { seed, numRuns: Math.min(BATCH, count - done), unbiased: true })) {
      try {
        await check(input);
      } catch (error) {
        const kind = String(error).replace(/\d+/g, '').slice(0, 60);
        const fault = `${name}: ${String(error.stack).slice(0, 700)}\nfor ${shortest(input)}`;
        if (!(faults.get(kind)?.length < fault.length)) faults.set(kind, fault);
      }
    }
  }
  if (rounds(false, true)) console.log(`${count} cases: ${name}`);
  return [...faults.values()];
}

const context = createContext();
const call = new Script('work()');

/** What `work` gives, or undefined if it refuses. A loop that never yields is ended, which no timer could do. */
export function unlessRefused(work) {
  context.work = work;
  try {
    return call.runInContext(context, { timeout: HANG_MS });
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

export function insist(holds, otherwise) {
  if (!holds) throw new Error(otherwise);
}
