import { mkdirSync, readdirSync, realpathSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import type { Database } from '../../../../audit/schema.ts';
import type { SharedPath } from '../../../../policy/path-guard.ts';
import { errorCode, Refusal } from '../../../../policy/refusal.ts';
import { size } from '../../../calls/phrases.ts';
import type { Log } from '../../../state/log.ts';
import { randomText } from '../../../state/secrets.ts';
import { visible } from '../../../system/terminal-text.ts';
import { ATTACHMENT_LIMITS } from './data.ts';

export interface Attachment {
  name: string;
  bytes: Buffer;
}

// Inside the project, because that is the one place where both agents read without asking.
// The credential list has its name, which keeps connectors out.
const FOLDER = '.agent-attachments';
const KEEP_MS = 7 * 86_400_000;
const KEEP_BYTES = 200 * 2 ** 20;
const SWEEP_MS = 3_600_000;

export const isPicture = (path: string): boolean => /\.(?:png|jpe?g|gif|webp)$/i.test(path);

export function decoded(files: readonly { name: string; base64: string }[]): Attachment[] {
  const total = files.reduce((sum, { base64 }) => sum + Buffer.byteLength(base64, 'base64'), 0);
  if (total > ATTACHMENT_LIMITS.bytes)
    throw new Refusal(
      `The attachments come to ${size(total)}, and ${size(ATTACHMENT_LIMITS.bytes)} is the most.`,
    );
  return files.map(({ name, base64 }) => {
    const bytes = Buffer.from(base64, 'base64');
    // Node passes over what is not base64, which would save a damaged file.
    if (bytes.length === 0 || bytes.length !== Buffer.byteLength(base64, 'base64'))
      throw new Refusal(`${visible(name)} is empty or is not plain base64.`);
    return { name, bytes };
  });
}

/** The prefix also keeps a file from passing for CLAUDE.md or AGENTS.md. */
function fileName(name: string): string {
  const plain = (name.split(/[\\/]/).at(-1) ?? '').normalize().replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '_');
  const ending = extname(plain).slice(0, 12);
  const stem = Array.from(plain.slice(0, plain.length - extname(plain).length)).slice(0, 40);
  return `${randomText(6)}-${stem.join('')}${ending}`;
}

/** Files that the owner sends along with a reply. They are removed after a week, or to make room. */
export class Attachments {
  readonly #db: Database;
  readonly #log: Log;
  #timer: NodeJS.Timeout | undefined;

  constructor(db: Database, log: Log) {
    this.#db = db;
    this.#log = log;
  }

  /** Gives their paths. */
  async store(project: SharedPath, files: readonly Attachment[]): Promise<string[]> {
    if (files.length === 0) return [];
    const folder = join(project.real, FOLDER);
    const paths: string[] = [];
    this.sweep(files.reduce((sum, { bytes }) => sum + bytes.length, 0));
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      if (realpathSync.native(folder) !== folder)
        throw new Refusal(`${FOLDER} in ${project.shown} is a link. Remove it.`);
      // One that came with the project may ignore nothing, or be a link.
      rmSync(join(folder, '.gitignore'), { force: true });
      writeFileSync(join(folder, '.gitignore'), '*\n', { flag: 'wx' });
      for (const { name, bytes } of files) {
        const path = join(folder, fileName(name));
        this.#db.prepare('INSERT INTO attachments VALUES (?, ?, ?)').run(path, bytes.length, Date.now());
        paths.push(path);
        await writeFile(path, bytes, { flag: 'wx', mode: 0o600 });
      }
    } catch (error) {
      this.remove(paths);
      throw error instanceof Refusal
        ? error
        : new Refusal(`The files could not be saved in ${project.shown} (${errorCode(error)}).`);
    }
    this.sweep();
    return paths;
  }

  /** Only what was stored here is removed, and never through a link. */
  remove(paths: readonly string[]): void {
    for (const path of paths) {
      const folder = dirname(path);
      this.#db.prepare('DELETE FROM attachments WHERE path = ?').run(path);
      try {
        if (realpathSync.native(folder) !== folder) continue;
        rmSync(path, { force: true });
        if (readdirSync(folder).join() !== '.gitignore') continue;
        rmSync(join(folder, '.gitignore'));
        rmdirSync(folder);
      } catch {
        // The project has been moved or deleted.
      }
    }
  }

  /** It comes back every hour for as long as any file is kept. */
  sweep(room = 0): void {
    const rows = this.#db.prepare('SELECT * FROM attachments ORDER BY time DESC').all();
    let total = room;
    const old = rows.filter(
      ({ bytes, time }) => (total += Number(bytes)) > KEEP_BYTES || Number(time) < Date.now() - KEEP_MS,
    );
    try {
      this.remove(old.map(({ path }) => String(path)));
    } catch (error) {
      this.#log.error({ err: error }, 'old attachments could not be removed');
    }
    this.close();
    if (rows.length > old.length) this.#timer = setTimeout(() => this.sweep(), SWEEP_MS).unref();
  }

  close(): void {
    clearTimeout(this.#timer);
  }
}
