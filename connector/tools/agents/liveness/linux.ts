import { readFileSync, readlinkSync } from 'node:fs';

/** Empty once the process is gone, and on other systems. */
function proc(path: string): string {
  try {
    return process.platform === 'linux' ? readFileSync(`/proc/${path}`, 'latin1') : '';
  } catch {
    return '';
  }
}

/** When a running process started, in clock ticks. It tells it from a later one with the same id. */
export function startTicks(pid: number): string | undefined {
  const stat = proc(`${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' ? undefined : fields[19];
}

/** Such as `pid:[4026531836]`. A container has its own. Undefined on other systems. */
export function pidNamespace(): string | undefined {
  try {
    return readlinkSync('/proc/self/ns/pid');
  } catch {
    return undefined;
  }
}

export const argumentsOf = (pid: number | undefined): string[] =>
  pid === undefined ? [] : proc(`${pid}/cmdline`).split('\0');

/** Who holds an exclusive flock, by inode. The device is left out: btrfs numbers it differently here. */
export function lockHolders(): Map<string, number> {
  const locks = proc('locks').matchAll(/^\d+: FLOCK +\w+ +WRITE (\d+) \w+:\w+:(\d+) /gm);
  return new Map([...locks].map(([, pid, inode = '']) => [inode, Number(pid)]));
}
