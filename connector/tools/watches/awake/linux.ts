import type { Holder } from './keep-awake.ts';

// The lock lasts as long as tail does, and tail ends with the gateway.
export const linuxHolder = (pid: number): Holder => ({
  program: 'systemd-inhibit',
  args: [
    '--what=sleep',
    '--who=Homeport',
    '--why=A watched job is running',
    'tail',
    `--pid=${pid}`,
    '-f',
    '/dev/null',
  ],
});
