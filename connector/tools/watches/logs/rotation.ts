import { statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join, parse } from 'node:path';
import type { PathGuard, SharedPath } from '../../../../policy/path-guard.ts';
import { attempt } from '../../machine/probe.ts';
import { continues, inodeOf, type Position } from './position.ts';

/** What became of a log that no longer stands under its name. */
export interface Rotation {
  /** The file that holds what was read, if it is still there and not compressed. */
  former: SharedPath | undefined;
  /** The next file, if the log was rotated again since. */
  following: SharedPath | undefined;
  /** Whether lines may have gone into an archive unread. */
  isCompressed: boolean;
}

const COMPRESSED = /\.(?:gz|bz2|xz|zst|zip)$/;
/** What stands between a log's stem and its extension, or after both: a count, a date, or "old". */
const SUFFIX = /^[._-]?(?:\d[\d_.:T-]*Z?|old|bak|prev)$/i;
const MOST_TRIED = 200;

/** As logrotate names them. A name such as run-2.log could as well be another run's. */
const isSuffixed = (watched: string, name: string): boolean =>
  name.startsWith(watched) && SUFFIX.test(name.slice(watched.length));

function isRotationOf(watched: string, name: string): boolean {
  const { name: stem, ext } = parse(watched);
  if (isSuffixed(watched, name)) return true;
  return (
    name.startsWith(stem) &&
    name.endsWith(ext) &&
    SUFFIX.test(name.slice(stem.length, name.length - ext.length))
  );
}

/** Oldest first. Of two written at one moment, the higher count is the older. */
async function filesBeside(
  real: string,
  stem: string,
): Promise<{ name: string; path: string; ms: number }[]> {
  const folder = dirname(real);
  const { value: names = [] } = await attempt(readdir(folder));
  return names
    .filter((name) => name.startsWith(stem))
    .flatMap((name) => {
      const path = join(folder, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats?.isFile() ? [{ name, path, ms: stats.mtimeMs }] : [];
    })
    .sort((a, b) => a.ms - b.ms || b.name.localeCompare(a.name, 'en', { numeric: true }));
}

/** Finds a log again after it was renamed, copied and emptied, or left behind by a link. `current` has its name now. */
export async function findRotation(current: string, position: Position, guard: PathGuard): Promise<Rotation> {
  const watched = basename(current);
  const beside = await filesBeside(position.real, parse(watched).name);
  const rotated = beside.filter(({ name }) => isRotationOf(watched, name));
  const holdsIt = async (path: SharedPath, mayBeCopy: boolean): Promise<boolean> => {
    const holds = path.read(
      (file) => (mayBeCopy || inodeOf(file) === position.inode) && continues(file, position),
    );
    return (await attempt(holds)).value === true;
  };
  // An older run's log may begin alike, but was not written as late. A copy can have its time rounded down.
  const recent = beside.filter(({ ms }) => ms >= position.modifiedMs - 2000).slice(0, MOST_TRIED);
  for (const mayBeCopy of [false, true]) {
    const files = mayBeCopy ? recent.filter((file) => rotated.includes(file)) : recent;
    for (const name of new Set([position.real, ...files.map(({ path }) => path)])) {
      const former = guard.tryClear(name);
      if (!former || former.real === current || !(await holdsIt(former, mayBeCopy))) continue;
      const place = rotated.findIndex(({ path }) => path === name);
      const next = place < 0 ? undefined : rotated[place + 1];
      return { former, following: next && guard.tryClear(next.path), isCompressed: false };
    }
  }
  const isCompressed = recent.some(
    ({ name, ms }) =>
      ms > position.modifiedMs &&
      COMPRESSED.test(name) &&
      isRotationOf(watched, name.replace(COMPRESSED, '')),
  );
  return { former: undefined, following: undefined, isCompressed };
}

/** For a log that was empty when last seen: the first file rotated out of it since. Nothing read can tell of that. */
export async function rotatedSince(
  current: string,
  position: Position,
  guard: PathGuard,
): Promise<SharedPath | undefined> {
  const watched = basename(current);
  const beside = await filesBeside(current, parse(watched).name);
  const first = beside.find(({ name, ms }) => ms > position.modifiedMs && isSuffixed(watched, name));
  return first && guard.tryClear(first.path);
}
