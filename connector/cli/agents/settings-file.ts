import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readlinkSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, Refusal } from '../../../policy/refusal.ts';
import { TextFile } from '../../system/text-file.ts';
import { replaceFile } from '../../tools/commands/replace-file.ts';

const MOST_BYTES = 64 * 2 ** 20;
const MARK = '\ufeff';
/** Claude Code takes a lock that is older than this for abandoned. */
const STALE_LOCK_MS = 10_000;

/** Where a path leads, though nothing may be there yet. A link into a dotfiles folder must stay a link. */
export function destination(path: string): string {
  try {
    return realpathSync(path);
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
    const here = join(destination(dirname(path)), basename(path));
    const isLink = lstatSync(here, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? destination(resolve(dirname(here), readlinkSync(here))) : here;
  }
}

/** One of an agent's settings files, as it is now. A refusal's message is only the cause. */
export class SettingsFile {
  readonly real: string;
  /** Without its byte order mark. Undefined when there is no such file. */
  readonly text: string | undefined;
  readonly mark: string = '';

  constructor(path: string) {
    this.real = destination(path);
    const found = statSync(this.real, { throwIfNoEntry: false });
    if (!found) return;
    if (!found.isFile()) throw new Refusal('it is not a file');
    if (found.size > MOST_BYTES) throw new Refusal('it is larger than 64 MB');
    const fd = openSync(this.real, 'r');
    try {
      const file = new TextFile({ fd, size: found.size, modifiedMs: found.mtimeMs, shown: 'it' });
      const bytes = file.bytes(0, file.size);
      const whole = file.decode(bytes);
      // Anything else could not be written back as it was, and the agents do not read it.
      if (!Buffer.from(whole).equals(bytes)) throw new Refusal('');
      this.mark = whole.startsWith(MARK) ? MARK : '';
      this.text = whole.slice(this.mark.length);
    } catch (error) {
      throw error instanceof Refusal ? new Refusal('it is not saved as UTF-8') : error;
    } finally {
      closeSync(fd);
    }
  }

  /** The folders that writing it would make, innermost first. */
  missingFolders(): string[] {
    const missing: string[] = [];
    for (let folder = dirname(this.real); !existsSync(folder); folder = dirname(folder)) missing.push(folder);
    return missing;
  }

  checkWritable(): void {
    if (this.text !== undefined) accessSync(this.real, constants.W_OK);
    accessSync(dirname(this.missingFolders().at(-1) ?? this.real), constants.W_OK);
  }

  /** Undefined removes the file. */
  write(text: string | undefined): void {
    if (text === undefined) return rmSync(this.real, { force: true });
    const [bytes, old] = [Buffer.from(this.mark + text), statSync(this.real, { throwIfNoEntry: false })];
    // A rename would part the file from its other names.
    if (old && old.nlink > 1) {
      // A crash or a full disk leaves this copy behind.
      const copy = `${this.real}.before-homeport`;
      writeFileSync(copy, this.mark + (this.text ?? ''), { flag: 'wx', mode: 0o600, flush: true });
      writeFileSync(this.real, bytes, { flush: true });
      return rmSync(copy);
    }
    replaceFile(this.real, bytes, old);
    // The agent may later keep a key in it.
    if (!old) chmodSync(this.real, 0o600);
  }
}

/** `none` when no lock can be made there, or an abandoned one is in the way. */
function takeLock(lock: string): 'ours' | 'busy' | 'none' {
  try {
    mkdirSync(lock);
    return 'ours';
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') return 'none';
    const age = Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    return Math.abs(age) < STALE_LOCK_MS ? 'busy' : 'none';
  }
}

/** Changes a file, starting again if it was saved meanwhile: only .claude.json has a lock that its agent heeds. */
export function rewrite(path: string, changed: (file: SettingsFile) => string | undefined): void {
  for (let tries = 0; tries < 5; tries++) {
    const file = new SettingsFile(path);
    const text = changed(file);
    if (text === file.text) return;
    if (new SettingsFile(path).text === file.text) return file.write(text);
  }
  throw new Refusal('another program keeps changing it');
}

/** A running Claude Code rewrites .claude.json often, under a lock that is a folder beside it. */
export async function whileLocked(path: string, work: () => void): Promise<void> {
  const lock = `${path}.lock`;
  let found = takeLock(lock);
  for (let tries = 0; found === 'busy'; tries++) {
    if (tries === 300) throw new Refusal(`${path} is being written by another program. Try again.`);
    await sleep(50);
    found = takeLock(lock);
  }
  try {
    work();
  } finally {
    if (found === 'ours') rmdirSync(lock);
  }
}
