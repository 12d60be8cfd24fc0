import { lstatSync, realpathSync, statSync, type Stats } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { credentialPlaces } from './credentials.ts';
import { openChecked, type OpenFile } from './open-file.ts';
import { pathRules, type Verdict } from './path-rules.ts';
import { absolutePath, pathsOf } from './path-spelling.ts';
import { errorCode, Refusal } from './refusal.ts';

/** A path that the guard has cleared. */
export interface SharedPath {
  /** With every link resolved. */
  readonly real: string;
  /** For results: the home folder is written `~`. */
  readonly shown: string;
  readonly isFolder: boolean;
  /** False only for a place to write. */
  readonly exists: boolean;
  /** Opens it, judges the handle again, and closes it when `use` is done. */
  read<T>(use: (file: OpenFile) => T | Promise<T>): Promise<T>;
}

export interface GuardSetup {
  home: string;
  stateFolder: string;
  env: NodeJS.ProcessEnv;
  /** The owner's shared folders as they stand now. A change must give a new array. */
  folders(): readonly string[];
}

interface Rules {
  judge(path: string): Verdict;
  roots: string[];
  denied: string[];
  from: readonly string[];
  madeAt: number;
}

/** Links among the shared and denied places can move, so they are resolved again after this long. */
const RULES_LIFE_MS = 1000;

/** The real path of what exists of `path`, followed by the rest as written. */
function realOrNearest(path: string): string {
  const rest: string[] = [];
  for (let known = path; ; known = dirname(known)) {
    try {
      if (statSync(known, { throwIfNoEntry: false })) return join(realpathSync.native(known), ...rest);
    } catch {
      // Unreadable counts as missing: its parent decides.
    }
    if (dirname(known) === known) return path;
    rest.unshift(basename(known));
  }
}

/** Whether the first part of a missing path that can be found is a link, which then leads nowhere. */
function isBrokenLink(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats ? stats.isSymbolicLink() : dirname(path) !== path && isBrokenLink(dirname(path));
}

/** A place inside the shared folders where nothing is. */
export class Missing extends Refusal {
  readonly real: string;

  constructor(shown: string, real: string) {
    super(`${shown} does not exist. list_directory shows what does.`);
    this.real = real;
  }
}

/** The one decision on which files a caller may see: the shared folders, minus credentials. */
export class PathGuard {
  readonly home: string;
  readonly #setup: GuardSetup;
  #rules: Rules | undefined;

  constructor(setup: GuardSetup) {
    this.#setup = setup;
    this.home = realOrNearest(setup.home);
  }

  /** Clears a path that a caller typed or a tool found, or refuses it with the cause. */
  clear(typed: string): SharedPath {
    const path = this.absolute(typed);
    // A link named .env is a credential even where its target has a harmless name.
    if (this.#current().judge(path) === 'credential') throw this.#refusal(path, 'credential');
    let real: string;
    let stats: Stats;
    try {
      real = realpathSync.native(path);
      stats = statSync(real);
    } catch (error) {
      throw this.#unreachable(path, error);
    }
    this.#check(real, path);
    const shown = this.show(real);
    return {
      real,
      shown,
      isFolder: stats.isDirectory(),
      exists: true,
      read: (use) => openChecked({ real, shown, stats }, (opened) => this.#check(opened, path), use),
    };
  }

  /** As `clear`, for a file that may be about to be made. */
  clearTarget(typed: string): SharedPath {
    try {
      return this.clear(typed);
    } catch (error) {
      if (!(error instanceof Missing)) throw error;
      const { real } = error;
      return {
        real,
        shown: this.show(real),
        isFolder: false,
        exists: false,
        read: () => Promise.reject(error),
      };
    }
  }

  /** As `clear`, for a path met in a walk: one that is refused is passed over. */
  tryClear(path: string): SharedPath | undefined {
    try {
      return this.clear(path);
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }

  /** Judges a name under a real folder by its text, as for a listing or a path in git history. */
  allows(path: string): boolean {
    return this.verdict(path) === 'shared';
  }

  verdict(path: string): Verdict {
    return this.#current().judge(path);
  }

  /** The real paths of the shared folders. */
  roots(): readonly string[] {
    return this.#current().roots;
  }

  /** The places denied by location, so that a walk need not enter them. */
  deniedPlaces(): readonly string[] {
    return this.#current().denied;
  }

  absolute(typed: string): string {
    return absolutePath(typed, this.home, process.platform);
  }

  show(path: string): string {
    if (path === this.home) return '~';
    return path.startsWith(this.home + sep) ? `~${path.slice(this.home.length)}` : path;
  }

  #current(): Rules {
    const { env, stateFolder } = this.#setup;
    const from = this.#setup.folders();
    const now = performance.now();
    if (this.#rules?.from === from && now - this.#rules.madeAt < RULES_LIFE_MS) return this.#rules;

    const named = [stateFolder, ...credentialPlaces(this.home, env, pathsOf(process.platform))];
    // Dotfile managers link ~/.ssh into an ordinary folder, which is then the credential's real place.
    const denied = [...new Set([...named, ...named.map(realOrNearest)])];
    const roots = from.map((folder) => realOrNearest(this.absolute(folder)));
    const judge = pathRules({ platform: process.platform, home: this.home, shared: roots, denied });
    this.#rules = { judge, roots, denied, from, madeAt: now };
    return this.#rules;
  }

  #check(real: string, asked: string): void {
    const verdict = this.verdict(real);
    if (verdict === 'shared') return;
    // Where a link leads is not the caller's to know.
    throw real !== asked && this.allows(asked) ? this.#leadsAway(asked) : this.#refusal(asked, verdict);
  }

  /** Says "missing" only inside the shared folders, so that nothing outside can be probed. */
  #unreachable(path: string, error: unknown): Refusal {
    const nearest = realOrNearest(path);
    this.#check(nearest, path);
    let code = errorCode(error);
    try {
      if (code === 'ENOENT')
        return isBrokenLink(nearest) ? this.#leadsAway(path) : new Missing(this.show(path), nearest);
    } catch (another) {
      code = errorCode(another);
    }
    if (code === 'ENOTDIR')
      return new Refusal(`${this.show(path)} does not exist: a part of it is a file, not a folder.`);
    return new Refusal(`${this.show(path)} cannot be opened (${code ?? 'unknown cause'}).`);
  }

  #leadsAway(path: string): Refusal {
    return new Refusal(
      `${this.show(path)} follows a link that does not lead to anything in the shared folders.`,
    );
  }

  #refusal(path: string, verdict: Exclude<Verdict, 'shared'>): Refusal {
    const shown = this.show(path);
    if (verdict === 'credential') {
      return new Refusal(
        `${shown} is on the credential list, which no tool reads. Only the owner can open it, at the PC.`,
      );
    }
    const folder = /\.\w{1,8}$/.test(basename(path).slice(1)) ? dirname(path) : path;
    // The owner may paste this command, so a name that a shell would act on stays out of it.
    const argument = /^[\p{L}\p{N}_./:\\ -]+$/u.test(folder) ? folder.replace(/^.*[ ].*$/, '"$&"') : 'FOLDER';
    const folders = this.#setup.folders().join(', ') || 'none';
    const scope = verdict === 'private' ? ', without its dot entries, AppData and Library' : '';
    return new Refusal(
      `${shown} is outside the shared folders (${folders}${scope}). The owner can add it: homeport folders add ${argument}`,
    );
  }
}
