import { lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { PathGuard } from '../../../policy/path-guard.ts';

const TIME_MS = 500;
/** Logs are opened early, so they have low numbers, and a browser's thousands of handles are passed over. */
const HANDLES = 128;
const WRITABLE = 0o200;

function handlesOf(pid: string): string[] {
  try {
    return readdirSync(`/proc/${pid}/fd`).filter((handle) => Number(handle) < HANDLES);
  } catch {
    // Another user's process, or one that has just ended.
    return [];
  }
}

/** The paths in the shared folders that one process has open for writing. */
export function* writtenBy(pid: string, guard: PathGuard, handles = handlesOf(pid)): Generator<string> {
  for (const handle of handles) {
    const link = `/proc/${pid}/fd/${handle}`;
    try {
      const path = readlinkSync(link);
      // The link's own mode is the mode that the file was opened with.
      if (path.startsWith('/') && guard.allows(path) && lstatSync(link).mode & WRITABLE) yield path;
    } catch {
      // Closed meanwhile.
    }
  }
}

/** The paths in the shared folders that some process has open for writing, each with one such process. */
export async function writtenFiles(guard: PathGuard, timeMs = TIME_MS): Promise<Map<string, number>> {
  const files = new Map<string, number>();
  const deadline = performance.now() + timeMs;
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  for (const [index, pid] of pids.entries()) {
    if (index % 16 === 15) await setImmediate();
    if (performance.now() > deadline) break;
    for (const path of writtenBy(pid, guard)) if (!files.has(path)) files.set(path, Number(pid));
  }
  return files;
}
