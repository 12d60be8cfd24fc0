import { dirname } from 'node:path';
import * as z from 'zod';
import type { OpenFile } from '../../../../policy/open-file.ts';
import type { PathGuard, SharedPath } from '../../../../policy/path-guard.ts';
import { Refusal } from '../../../../policy/refusal.ts';
import { visible } from '../../../system/terminal-text.ts';
import { TextFile } from '../../../system/text-file.ts';
import { fileGlance } from '../glances.ts';
import { continues, positionIn, positionSchema, type Position } from './position.ts';
import { findRotation, rotatedSince } from './rotation.ts';
import { lastBreak, type Progress } from './stretch.ts';

export const followedSchema = z.object({
  path: z.string(),
  /** Absent until the log exists. */
  position: positionSchema.optional(),
  /** When it was last written, or else when the watch began. */
  writtenAt: z.number(),
  /** Set while nothing has its name. */
  missingSince: z.number().optional(),
  /** Whether what is read is a file that has lost the log's name. */
  isRotated: z.boolean().optional(),
});

export type Followed = z.output<typeof followedSchema>;

export interface Reading {
  followed: Followed;
  isBehind: boolean;
  /** Whether the log went on in another file. `afresh` is with no trace of the last, as when a job is run again. */
  turn?: 'rotated' | 'afresh' | 'compressed' | undefined;
}

/** Reads from an offset. With `isLast`, nothing more will be written to this file. */
export type Reader = (file: OpenFile, from: number, isLast: boolean) => Promise<Progress>;

const MISSING_MS = 5 * 60_000;
/** How far back the start of a half-written line is looked for. */
const LOOK_BACK_BYTES = 128 * 1024;

export const shownLog = ({ path }: Followed, guard: PathGuard): string => visible(guard.show(path));

export function followedGlance({ path, position, isRotated }: Followed): string {
  return fileGlance(path) + (isRotated && position ? fileGlance(position.real) : '');
}

/** Starts at the end of a log. It need not exist yet, but its folder must, which catches most slips. */
export async function beginFollowing(typed: string, guard: PathGuard, encoding?: string): Promise<Followed> {
  const path = guard.absolute(typed);
  const log = guard.clearTarget(path);
  if (!log.exists) {
    guard.clear(dirname(path));
    return { path, writtenAt: Date.now(), missingSince: Date.now() };
  }
  return log.read((file) => {
    const text = new TextFile(file, encoding);
    const floor = Math.max(text.start, text.size - (text.size % text.unit) - LOOK_BACK_BYTES);
    return {
      path,
      position: positionIn(log.real, file, lastBreak(text, floor, text.size)),
      writtenAt: Date.now(),
    };
  });
}

const startOf = (log: SharedPath): Promise<Position> => log.read((file) => positionIn(log.real, file, 0));

/** Undefined when this is not the file that the position is in. */
function readOn(
  log: SharedPath,
  position: Position,
  read: Reader,
  isLast: boolean,
): Promise<(Progress & { position: Position }) | undefined> {
  return log.read(async (file) => {
    if (!continues(file, position)) return undefined;
    const { offset, isBehind } =
      file.size > position.offset
        ? await read(file, position.offset, isLast)
        : { offset: position.offset, isBehind: false };
    // Had it been emptied meanwhile, the new mark would be of other text. The next check sees the truncation.
    const reached = positionIn(log.real, file, offset);
    return { offset, isBehind, position: continues(file, position) ? reached : position };
  });
}

function writtenAt({ position: last, writtenAt: known }: Followed, now: Position | undefined): number {
  if (!now?.size || (now.size === last?.size && now.modifiedMs === last.modifiedMs)) return known;
  // Windows may not move a file's time for as long as its writer has it open.
  return now.modifiedMs === last?.modifiedMs
    ? Date.now()
    : Math.max(known, Math.min(now.modifiedMs, Date.now()));
}

/** Reads the next stretch of a log, through rotation and truncation. */
export async function follow(before: Followed, guard: PathGuard, read: Reader): Promise<Reading> {
  const log = guard.clearTarget(before.path);
  const missingSince = log.exists ? undefined : (before.missingSince ?? Date.now());
  const at = (position: Position | undefined, isRotated = false): Followed => ({
    path: before.path,
    position,
    writtenAt: writtenAt(before, position),
    missingSince,
    isRotated,
  });
  const position = before.position ?? (log.exists ? await startOf(log) : undefined);
  const isFirstWrite =
    before.position?.size === 0 &&
    log.exists &&
    (await log.read(({ modifiedMs }) => modifiedMs !== position?.modifiedMs));
  const copy = position && isFirstWrite ? await rotatedSince(log.real, position, guard) : undefined;
  if (copy) return { followed: at(await startOf(copy), true), isBehind: true, turn: 'rotated' };
  const usual = position && log.exists ? await readOn(log, position, read, false) : undefined;
  if (usual) return { followed: at(usual.position), isBehind: usual.isBehind };

  const rotation = position && (await findRotation(log.real, position, guard));
  if (position && rotation?.former) {
    // A writer keeps to the old file until it has opened the new one.
    const hasBegun = log.exists && (await log.read(({ size }) => size > 0));
    const next = rotation.following ?? (hasBegun ? log : undefined);
    const rest = await readOn(rotation.former, position, read, next !== undefined);
    if (next && rest && !rest.isBehind)
      return { followed: at(await startOf(next), next !== log), isBehind: true, turn: 'rotated' };
    const followed = at(rest?.position ?? position, true);
    if (rest?.offset !== position.offset || !isLost(followed))
      return { followed, isBehind: rest?.isBehind ?? true };
  }
  const turn = rotation?.isCompressed ? 'compressed' : 'afresh';
  if (log.exists) return { followed: at(await startOf(log)), isBehind: true, turn };
  if (isLost(at(position))) throw new Refusal(`${shownLog(before, guard)} does not exist.`);
  // The position is kept, since the same log may be back, as when its drive is mounted again.
  return { followed: at(position), isBehind: false };
}

export function isLost({ missingSince = Infinity, writtenAt }: Followed): boolean {
  return Date.now() - Math.max(missingSince, writtenAt) > MISSING_MS;
}
