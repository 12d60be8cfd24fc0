import fc from 'fast-check';
import { expect, it } from 'vitest';
import { damp, releaseTime, UNDAMPED } from '../../../../connector/tools/watches/damping.ts';

const START = 1e12;

/** What is told of a condition that flips after each of these pauses, with the held rest told when it is due. */
function flapping(pauses) {
  const told = [];
  let [damping, now] = [UNDAMPED, START];
  const step = (events, at) => {
    const outcome = damp(damping, events, at, false);
    damping = outcome.damping;
    told.push(...outcome.tell);
  };
  for (const [index, pause] of pauses.entries()) {
    now += pause;
    if (releaseTime(damping) < now) step([], releaseTime(damping));
    step([{ kind: index % 2 ? 'recovered' : 'fired', text: `flip ${index}` }], now);
  }
  if (damping.held) step([], releaseTime(damping));
  return told;
}

it('accounts for every event, and ends on the true state', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(1_200_000), { minLength: 1, maxLength: 60 }), (pauses) => {
      const told = flapping(pauses);
      const counts = told.map(({ text }) => Number(/\[(\d+) events/.exec(text)?.[1] ?? 1));
      expect(counts.reduce((a, b) => a + b)).toBe(pauses.length);
      expect(told.at(-1).text.split('\n')[0]).toBe(`flip ${pauses.length - 1}`);
    }),
  );
});

it('tells ten times of a condition that flaps every second for an hour', () => {
  expect(flapping(Array.from({ length: 3600 }, () => 1000))).toHaveLength(10);
});

it('holds nothing back of events that are far apart', () => {
  expect(flapping(Array.from({ length: 50 }, () => 660_000))).toHaveLength(50);
});

it("drops a worry that was held back when the job's ending is told", () => {
  const held = { event: { kind: 'fired', text: 'It may have stalled.' }, times: 1 };
  const ending = { kind: 'fired', text: 'It failed.', pace: 'spaced' };
  const { tell } = damp({ told: 5, toldAt: 0, lastAt: 0, held }, [ending], 1000, true);
  expect(tell.map(({ text }) => text)).toEqual(['It failed.']);
});
