import { existsSync, statSync } from 'node:fs';
import { errorCode } from '../../../policy/refusal.ts';

/** Changes when the file is written, replaced, made or removed. */
export function fileGlance(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}` : '';
  } catch (error) {
    return errorCode(error) ?? '';
  }
}

/** Changes when the process ends. Only a check can tell whether the pid is still the same process. */
export function processGlance(pid: number): string {
  // A zombie keeps its folder, but not its root. Another user's root is hidden all along.
  if (process.platform === 'linux')
    return existsSync(`/proc/${pid}/root`) ? 'runs' : String(existsSync(`/proc/${pid}`));
  try {
    return String(process.kill(pid, 0));
  } catch (error) {
    return errorCode(error) ?? '';
  }
}
