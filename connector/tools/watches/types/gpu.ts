import * as z from 'zod';
import { Refusal } from '../../../../policy/refusal.ts';
import { duration } from '../../../calls/phrases.ts';
import { describeGpu, type Gpu } from '../../machine/gpus.ts';
import { HOT_CELSIUS } from '../../machine/problems.ts';
import { firstOf } from '../../machine/wording.ts';
import { ARGUMENTS, condition, defineWatchType, silenceLeftMs } from '../watch-type.ts';

/** `margin` is how far a reading must fall to count as recovered, so that one at the limit does not flap. */
const MEASURES = {
  hot: {
    read: ({ celsius }: Gpu) => celsius,
    initial: HOT_CELSIUS,
    margin: 5,
    what: 'temperature',
    words: ['A GPU is too hot.', 'No GPU is too hot.'],
  },
  memory: {
    read: ({ usedBytes, totalBytes }: Gpu) =>
      usedBytes === undefined || !totalBytes ? undefined : (usedBytes / totalBytes) * 100,
    initial: 95,
    margin: 3,
    what: 'memory use',
    words: ["A GPU's memory is nearly full.", 'Every GPU has memory left.'],
  },
  idle: {
    read: ({ busyPercent }: Gpu) => busyPercent,
    initial: 10,
    margin: 0,
    what: 'load',
    words: ['Every GPU has been idle too long.', 'A GPU is at work, or was lately.'],
  },
} as const;

export const gpuWatch = defineWatchType({
  name: 'gpu',
  about: 'A GPU is too hot or nearly full, or all are idle too long',
  usage: 'when hot|memory|idle',
  example: '--when idle --minutes 15',
  reuses: 'get_gpu_status',
  input: {
    when: z.enum(['hot', 'memory', 'idle']).optional().describe('Fires when'),
    threshold: z.number().min(1).max(120).optional().describe('°C, percent of memory, or percent busy'),
    minutes: ARGUMENTS.minutes.optional().describe('Minutes of idling'),
    seconds: ARGUMENTS.seconds(15),
  },
  state: z.object({ isFiring: z.boolean(), busyAt: z.number() }),
  watcher({ minutes, when = minutes === undefined ? 'hot' : 'idle', threshold, seconds }) {
    const { read, initial, margin, what, words } = MEASURES[when];
    const [limit, idleMinutes] = [threshold ?? initial, minutes ?? 10];
    const watching = {
      hot: `a GPU to reach ${limit} °C`,
      memory: `a GPU's memory to be ${limit}% full`,
      idle: `every GPU to be under ${limit}% busy for ${duration(idleMinutes * 60_000)}`,
    }[when];
    return {
      everyMs: seconds * 1000,
      async begin() {
        if (when !== 'idle' && minutes !== undefined)
          throw new Refusal('minutes goes only with when: "idle".');
        if (when !== 'hot' && limit > 100) throw new Refusal('threshold is a percentage here: at most 100.');
        return { state: { isFiring: false, busyAt: Date.now() }, watching };
      },
      async check(before, context) {
        const gpus = await context.round.gpus();
        if (gpus.length === 0) throw new Refusal('No GPU was found.');
        const known = gpus.filter((gpu) => read(gpu) !== undefined);
        if (known.length === 0) throw new Refusal(`No GPU here reports its ${what}.`);
        const over = known.filter((gpu) => (read(gpu) ?? 0) >= limit - (before.isFiring ? margin : 0));
        const isOver = over.length > 0;
        // Nobody saw what the GPU did while the gateway was down.
        const busyAt = isOver ? Date.now() : Math.max(before.busyAt, Date.now() - process.uptime() * 1000);
        const isFiring =
          when === 'idle'
            ? !isOver && (before.isFiring || silenceLeftMs(busyAt, idleMinutes, context) <= 0)
            : isOver;
        const evidence = firstOf((isOver ? over : known).map(describeGpu), 4, '; ');
        const status = `${words[isFiring ? 0 : 1]} ${evidence}`;
        return { state: { isFiring, busyAt }, ...condition(before.isFiring, isFiring, status) };
      },
    };
  },
});
