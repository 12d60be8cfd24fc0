import { expect, it, onTestFinished, vi } from 'vitest';
import { History } from '../../../../connector/tools/dashboard/history.ts';

it('keeps an hour, and probes disks and GPUs only for an hour after a look', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const disks = vi.fn(async () => [{ mount: '/', space: { value: { usedBytes: 1, freeBytes: 3 } } }]);
  const memory = async () => ({ totalBytes: 4, availableBytes: 2, swapBytes: 0, swapUsedBytes: 0 });
  const machine = {
    cpu: async () => ({ busyPercent: 12, cores: 2 }),
    platform: { disks, memory, gpus: async () => [] },
  };
  const history = new History(machine, { find: () => undefined });
  onTestFinished(() => history.close());

  await vi.advanceTimersByTimeAsync(2 * 3_600_000 + 5000);
  expect(disks).not.toHaveBeenCalled();
  const { gauges } = await history.read(new AbortController().signal);
  expect(gauges.map(({ name, percent, samples }) => [name, percent, samples.length])).toEqual([
    ['CPU', 12, 121],
    ['Memory', 50, 121],
    ['Disk', 25, 1],
  ]);
  await vi.advanceTimersByTimeAsync(3 * 3_600_000);
  expect(disks).toHaveBeenCalledTimes(121);
});
