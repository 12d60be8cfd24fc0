import * as z from 'zod';
import { Refusal } from '../../../../policy/refusal.ts';
import { size } from '../../../calls/phrases.ts';
import { measureMounts } from '../../machine/mount-space.ts';
import type { Disk, Space } from '../../machine/platform.ts';
import { diskProblems, usedPercent } from '../../machine/problems.ts';
import { diskName, firstOf, label } from '../../machine/wording.ts';
import { ARGUMENTS, defineWatchType, fired, recovered, type CheckContext } from '../watch-type.ts';

/** A disk that has fired counts as this much fuller, so that one at the limit does not flap. */
const MARGIN = 0.01;

const plain = (mount: string): string => mount.replace(/(?<=.)[\\/]$/, '').toLowerCase();

/** All, the one with this mount point, or the one that holds this shared path. */
async function disksAt(
  path: string | undefined,
  { round, guard, programs, signal }: CheckContext,
): Promise<Disk[]> {
  const all = await round.disks();
  const mounted = all.filter(({ mount }) => path === undefined || plain(mount) === plain(path));
  if (path === undefined || mounted.length > 0) return mounted;
  const { real, shown } = guard.clear(path);
  const [disk] = await measureMounts(programs, [{ path: real, store: real, remote: false }], signal);
  return disk ? [{ mount: `of ${shown}`, space: disk.space }] : [];
}

function isFull(mount: string, space: Space, threshold: number | undefined, margin: number): boolean {
  const extra = Math.min(space.freeBytes, (space.usedBytes + space.freeBytes) * margin);
  const value = { ...space, usedBytes: space.usedBytes + extra, freeBytes: space.freeBytes - extra };
  return threshold === undefined
    ? diskProblems({ mount, space: { value } }).length > 0
    : usedPercent(value) >= threshold;
}

export const diskWatch = defineWatchType({
  name: 'disk',
  about: 'A disk is nearly full',
  usage: 'threshold %',
  example: '--threshold 90',
  reuses: 'get_pc_status',
  input: {
    path: ARGUMENTS.path.optional().describe('Mount point, or a folder on the disk. All disks if left out'),
    threshold: z.number().min(1).max(100).optional().describe('Percent used'),
    seconds: ARGUMENTS.seconds(60),
  },
  state: z.object({ full: z.array(z.string()) }),
  watcher: ({ path, threshold, seconds }) => ({
    everyMs: seconds * 1000,
    begin: async () => ({
      state: { full: [] },
      watching: `${path ? `the disk of ${label(path, 200)}` : 'a disk'} to be ${threshold ? `${threshold}%` : 'nearly'} full`,
    }),
    async check(before, context) {
      const disks = await disksAt(path, context);
      const measured = disks.flatMap(({ mount, space: { value: space } }) => {
        if (!space) return [];
        const was = before.full.includes(mount);
        const inodes = (space.inodesUsedPercent ?? 0) >= 95 ? ', and few inodes' : '';
        const words = `Disk ${diskName(mount)} is ${Math.floor(usedPercent(space))}% full, with ${size(space.freeBytes)} free${inodes}.`;
        return [{ mount, was, is: isFull(mount, space, threshold, was ? MARGIN : 0), words }];
      });
      if (measured.length === 0) throw new Refusal(disks[0]?.space.unknown ?? 'No disk could be measured.');
      // One that does not answer stays as it was.
      const silent = disks.filter(({ mount, space }) => !space.value && before.full.includes(mount));
      const full = [...measured.filter(({ is }) => is), ...silent].map(({ mount }) => mount);
      const events = measured
        .filter(({ was, is }) => was !== is)
        .map(({ is, words }) => (is ? fired(words) : recovered(`There is room again. ${words}`)));
      const fullFirst = measured.toSorted((a, b) => Number(b.is) - Number(a.is)).map(({ words }) => words);
      return { state: { full }, status: firstOf(fullFirst, 3, ' '), events, isFiring: full.length > 0 };
    },
  }),
});
