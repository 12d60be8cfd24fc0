import type { WatchType } from '../watch-type.ts';
import { commandWatch } from './command.ts';
import { diskWatch } from './disk.ts';
import { fileWatch } from './file.ts';
import { gitWatch } from './git.ts';
import { gpuWatch } from './gpu.ts';
import { httpWatch } from './http.ts';
import { jobWatch } from './job.ts';
import { logWatch } from './log.ts';
import { processWatch } from './process.ts';
import { scheduleWatch } from './schedule.ts';
import { sessionWatch } from './session.ts';

/** The types of create_status_watch. Its schema, the console's form and the command's flags follow from them. */
export const WATCH_TYPES: readonly WatchType[] = [
  processWatch,
  logWatch,
  fileWatch,
  commandWatch,
  httpWatch,
  gpuWatch,
  diskWatch,
  gitWatch,
  sessionWatch,
  scheduleWatch,
];

export const typeNamed = (name: string): WatchType | undefined =>
  [jobWatch, ...WATCH_TYPES].find((type) => type.name === name);
