import { statSync } from 'node:fs';
import * as z from 'zod';
import { Refusal } from '../../../../policy/refusal.ts';
import { duration, size } from '../../../calls/phrases.ts';
import { visible } from '../../../system/terminal-text.ts';
import { fileGlance } from '../glances.ts';
import { ARGUMENTS, condition, defineWatchType, fired, silenceLeftMs } from '../watch-type.ts';

const VERBS = { changes: 'change', appears: 'appear', disappears: 'disappear' };

export const fileWatch = defineWatchType({
  name: 'file',
  about: 'A file or folder appears, disappears, changes or goes stale',
  usage: 'path, when changes|appears|disappears|stale',
  example: '--path backup.tar --minutes 1500',
  reuses: 'list_directory',
  input: {
    path: ARGUMENTS.path.describe('File or folder'),
    when: z.enum(['changes', 'appears', 'disappears', 'stale']).optional().describe('Fires when it'),
    minutes: ARGUMENTS.minutes.optional().describe('Minutes without a change until it is stale'),
  },
  state: z.object({ path: z.string(), version: z.string(), isFiring: z.boolean() }),
  watcher: ({ path, minutes, when = minutes === undefined ? 'changes' : 'stale' }) => ({
    everyMs: 60_000,
    glance: (state) => fileGlance(state.path),
    async begin({ guard }) {
      if ((when === 'stale') !== (minutes !== undefined))
        throw new Refusal('when: "stale" and minutes go together. Give both or neither.');
      // Whatever waits for a file to go, or to age, has surely mistyped one that is not there.
      const found = when === 'disappears' || when === 'stale' ? guard.clear(path) : guard.clearTarget(path);
      const verb = when === 'stale' ? `go unchanged for ${duration((minutes ?? 0) * 60_000)}` : VERBS[when];
      const state = { path: guard.absolute(path), version: fileGlance(found.real), isFiring: false };
      return { state, watching: `${visible(guard.show(state.path))} to ${verb}` };
    },
    async check(before, context) {
      const { real } = context.guard.clearTarget(before.path);
      const name = visible(context.guard.show(before.path));
      const stats = statSync(real, { throwIfNoEntry: false });
      const bytes = stats?.isFile() ? ` (${size(stats.size)})` : '';
      let status = stats ? `${name} exists${bytes}.` : `${name} does not exist.`;
      if (when === 'changes') {
        const version = fileGlance(real);
        const change = !stats ? 'has disappeared' : before.version ? 'has changed' : 'has appeared';
        const events = version === before.version ? [] : [fired(`${name} ${change}${bytes}.`)];
        return { state: { ...before, version }, status, events };
      }
      let isFiring = (when === 'appears') === (stats !== undefined);
      let againMs: number | undefined;
      if (stats && minutes !== undefined) {
        const isOld = Date.now() - stats.mtimeMs >= minutes * 60_000;
        const leftMs = silenceLeftMs(stats.mtimeMs, minutes, context);
        isFiring = before.isFiring ? isOld : leftMs <= 0;
        againMs = isFiring ? undefined : leftMs;
        status = isFiring
          ? `${name} is stale: unchanged for ${duration(Date.now() - stats.mtimeMs)}.`
          : `${name} is fresh${bytes}.`;
      }
      return { state: { ...before, isFiring }, ...condition(before.isFiring, isFiring, status), againMs };
    },
  }),
});
