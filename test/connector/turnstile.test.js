import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Turnstile } from '../../connector/turnstile.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function send(turnstile, lane, count) {
  const answers = [];
  for (let index = 0; index < count; index++)
    void turnstile.enter(lane).then((answer) => answers.push(answer));
  return answers;
}

it('lets a burst in at once, and then a hundred a second', async () => {
  const answers = send(new Turnstile(), 'flood', 1000);
  await vi.advanceTimersByTimeAsync(0);
  expect(answers).toHaveLength(300);
  await vi.advanceTimersByTimeAsync(2000);
  expect(answers).toEqual(Array(500).fill(true));
});

it('gives another sender the next turn but one, and turns away only the flood', async () => {
  const turnstile = new Turnstile();
  const flood = send(turnstile, 'flood', 5000);
  const owner = send(turnstile, 'owner', 1);
  await vi.advanceTimersByTimeAsync(20);
  expect(owner).toEqual([true]);
  expect(flood.filter((admitted) => !admitted)).toHaveLength(3701);
});
