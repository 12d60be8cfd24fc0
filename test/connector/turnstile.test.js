import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { laneOf, Turnstile } from '../../connector/turnstile.ts';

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

it('keeps its pace when timers are late', async () => {
  const answers = send(new Turnstile(), 'flood', 1000);
  vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 1000);
  await vi.advanceTimersByTimeAsync(10);
  expect(answers).toHaveLength(400);
});

it('counts the addresses of one IPv6 network as one sender', () => {
  const lanes = (...senders) => new Set(senders.map((sender) => laneOf(`forged, ${sender}`))).size;
  expect(lanes('2001:db8::1', '2001:DB8:0:ff:1:2:3:4', '2001:db8:0:1::')).toBe(1);
  expect(
    lanes('2001:db8::1', '2001:db8:1::1', '192.0.2.1', '192.0.2.2', '::ffff:192.0.2.3', '::ffff:192.0.2.4'),
  ).toBe(6);
});
