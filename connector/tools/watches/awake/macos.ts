import type { Holder } from './keep-awake.ts';

export const macosHolder = (pid: number): Holder => ({
  program: 'caffeinate',
  args: ['-i', '-w', String(pid)],
});
