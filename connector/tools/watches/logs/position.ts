import { createHash } from 'node:crypto';
import { fstatSync } from 'node:fs';
import * as z from 'zod';
import type { OpenFile } from '../../../../policy/open-file.ts';
import { bytesAt } from '../../../system/text-file.ts';

export const positionSchema = z.object({
  /** Where the file was last seen. After a rotation, that is not the watched name. */
  real: z.string(),
  inode: z.string(),
  offset: z.number(),
  /** A digest of some of what has been read, which knows the file under any name and in any copy. */
  mark: z.string(),
  /** The file as it was then. */
  size: z.number(),
  modifiedMs: z.number(),
});

export type Position = z.output<typeof positionSchema>;

const MARK_BYTES = 512;

function markOf(file: OpenFile, offset: number): string {
  const length = Math.min(offset, MARK_BYTES);
  const hash = createHash('sha256').update(bytesAt(file, 0, length));
  return hash.update(bytesAt(file, offset - length, length)).digest('base64url');
}

/** Without the device, whose number can change at a restart. */
export const inodeOf = (file: OpenFile): string => String(fstatSync(file.fd, { bigint: true }).ino);

export function positionIn(real: string, file: OpenFile, offset: number): Position {
  const { size, modifiedMs } = file;
  return { real, inode: inodeOf(file), offset, mark: markOf(file, offset), size, modifiedMs };
}

/** Whether the file holds what was read up to the position. Of nothing read, only the file itself does. */
export function continues(file: OpenFile, { inode, offset, mark }: Position): boolean {
  return offset === 0 ? inodeOf(file) === inode : file.size >= offset && markOf(file, offset) === mark;
}
