import * as z from 'zod';
import { Refusal } from '../../../../policy/refusal.ts';
import { label } from '../../machine/wording.ts';
import {
  notRunning,
  shownProcess,
  stillRunning,
  trackedGlance,
  trackedSchema,
  withName,
  withPid,
} from '../tracked.ts';
import { condition, defineWatchType } from '../watch-type.ts';

/** Looking for a process that is not there takes the whole list, which on Windows takes PowerShell. */
const SEARCH_MS = process.platform === 'linux' ? 5000 : 30_000;

export const processWatch = defineWatchType({
  name: 'process',
  about: 'A process stops',
  usage: 'pid|name stops',
  example: '--name ffmpeg',
  reuses: 'get_process_status',
  input: {
    pid: z.int().min(1).optional().describe('Process id'),
    name: z
      .string()
      .trim()
      .min(1)
      .max(200)
      .optional()
      .describe('Program name, or a part of its command line'),
  },
  state: z.array(trackedSchema),
  watcher: ({ pid, name = '' }) => ({
    everyMs: 60_000,
    glance: trackedGlance,
    isAtWork: (running) => running.length > 0,
    async begin({ round }) {
      if (pid === undefined && !name) throw new Refusal('A process watch needs a pid or a name.');
      const state = await (pid === undefined ? withName(name, round) : withPid(pid, round));
      if (!state[0]) throw notRunning(pid, name);
      const subject = pid === undefined ? `every process named "${label(name)}"` : shownProcess(state[0]);
      return { state, watching: `${subject} to stop` };
    },
    async check(before, { round }) {
      let state = await stillRunning(before, round);
      if (state.length === 0 && pid === undefined) state = await withName(name, round);
      const [running] = state;
      const stopped = pid !== undefined && before[0] ? shownProcess(before[0]) : `"${label(name)}"`;
      const status = running ? `${shownProcess(running)} is running.` : `${stopped} has stopped.`;
      return {
        state,
        ...condition(before.length === 0, !running, status),
        isOver: !running && pid !== undefined,
        againMs: running ? undefined : SEARCH_MS,
      };
    },
  }),
});
