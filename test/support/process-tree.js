import { readdirSync, readFileSync } from 'node:fs';

/** A file of a process, which is empty once that has ended. */
export function procFile(path) {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

function threadsOf(pid) {
  try {
    return readdirSync(`/proc/${pid}/task`);
  } catch {
    return [];
  }
}

/** The ids of a process and of all below it. */
export function tree(pid) {
  const children = threadsOf(pid).flatMap(
    (task) => procFile(`${pid}/task/${task}/children`).match(/\d+/g) ?? [],
  );
  return [Number(pid), ...children.flatMap(tree)];
}

/** A process that has ended but has no parent to collect it counts as gone. */
export const isAlive = (pid) => /^State:\s+[^Z\s]/m.test(procFile(`${pid}/status`));
