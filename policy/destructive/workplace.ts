import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { errorCode } from '../refusal.ts';
import { limit, UNKNOWN } from './step.ts';

/** Where an agent's command will run. */
export interface Workplace {
  /** Undefined when the agent does not say. */
  cwd: string | undefined;
  home: string;
  /** The system's folders for temporary files. */
  scratch: readonly string[];
}

const THROWAWAY_FILE = /\.(?:log|err|tmp|pid|stdout|stderr)$|^(?:nohup|a)\.out$/i;
const GENERATED_FOLDER = /^(?:dist|build|target|coverage|node_modules|__pycache__|\.cache|\.next|tmp)$/;
export const PATTERN = /[*?[]/;

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

function real(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}

export const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** Follows each `..` as the system will: out of a link's target, or of a folder that is yet to be made. */
function climbed(path: string): string {
  const [, before, after = ''] = /^(.*?[\\/])\.\.([\\/].*)?$/s.exec(path) ?? [];
  if (before === undefined || (PATTERN.test(before) && !existsSync(before))) return path;
  return climbed(dirname(real(resolve(before))) + (after || `${sep}.`));
}

/** Every file that a word could name, from any of the folders. Undefined when that cannot be known. */
function spellingsOf(word: string, folders: readonly string[], home: string): string[] | undefined {
  if (word.includes(UNKNOWN) || /^~[^\\/]/.test(word)) return undefined;
  if (word.startsWith('~')) return [home + word.slice(1)];
  // Git Bash writes C:\ as /c/, and keeps its other roots in places of its own.
  if (sep === '\\' && word.startsWith('/'))
    return /^\/[a-z]\//i.test(word) ? [`${word.charAt(1)}:${word.slice(2)}`] : undefined;
  if (isAbsolute(word)) return [word];
  // Not `join`, which would take `link/..` for the folder that the link is in.
  return folders.length === 0 ? undefined : folders.map((folder) => folder + sep + word);
}

export const pathsOf = (word: string, folders: readonly string[], home: string): string[] | undefined =>
  spellingsOf(word, folders, home)?.map(climbed);

/** The files that a `*` or `?` in the last part of a path stands for. Undefined for any other pattern. */
export function matches(path: string): string[] | undefined {
  if (!PATTERN.test(path)) return [path];
  const [folder, name] = [dirname(path), basename(path)];
  if (PATTERN.test(folder) || name.includes('[') || name.split('*').length > 3) return undefined;
  const source = name
    .replace(/[.+^${}()|\]\\]/g, '\\$&')
    .replace(/\?/g, '.')
    .replace(/\*/g, '.*');
  const pattern = new RegExp(`^${source}$`, 'si');
  const found = isFolder(folder) ? readdirSync(folder).filter((entry) => pattern.test(entry)) : [];
  limit(found.length, 2000);
  return found.map((entry) => folder + sep + entry);
}

/** The folders that a command may be in after these `cd`s, whichever of them take effect. */
export function foldersAfter(changes: readonly string[], { cwd, home }: Workplace): string[] {
  const folders = new Set(cwd === undefined ? [] : [cwd]);
  // Twice, because they are not met in the order in which they run.
  for (const change of [...changes, ...changes]) {
    const reached =
      change === '-' || PATTERN.test(change) ? undefined : spellingsOf(change, [...folders], home);
    if (!reached || folders.size > 200) return [];
    // `cd` takes `link/..` as it is written, and `cd -P` as the system does.
    for (const folder of reached) folders.add(resolve(folder)).add(resolve(climbed(folder)));
  }
  return cwd === undefined ? [] : [...folders];
}

/** The git work tree that a path is in. A home folder that is kept in git is not a project. */
export function projectOf(path: string, home: string): string | undefined {
  const [file, top] = [real(path), real(home)];
  if (file.split(sep).includes('.git')) return undefined;
  for (let folder = file; folder !== top && folder !== dirname(folder); folder = dirname(folder))
    if (existsSync(join(folder, '.git'))) return folder;
  return undefined;
}

/** A folder named `build` may hold sources, so the project must also tell git to ignore it. */
function isGenerated(folder: string, project: string): boolean {
  const name = basename(folder);
  if (!isWithin(project, dirname(folder))) return false;
  for (
    let above = dirname(folder);
    GENERATED_FOLDER.test(name) && isWithin(project, above);
    above = dirname(above)
  ) {
    const file = join(above, '.gitignore');
    const lines = statSync(file, { throwIfNoEntry: false })?.isFile()
      ? readFileSync(file, 'utf8').split('\n')
      : [];
    const way = relative(above, folder).replaceAll(sep, '/');
    const spellings = [name, `**/${name}`, way, `/${way}`];
    if (lines.some((line) => spellings.includes(line.trim().replace(/\/\**$/, '')))) return true;
  }
  return isGenerated(dirname(folder), project);
}

export const isThrowaway = (path: string): boolean => THROWAWAY_FILE.test(basename(path));

/** Whether replacing what is at a path would lose anything but a log, a build product or a temporary file. */
export function holdsWork(path: string, { cwd, home, scratch }: Workplace): boolean {
  let file: string;
  try {
    file = realpathSync.native(path);
    const found = statSync(file);
    if (found.isDirectory() ? readdirSync(file).length === 0 : found.isFile() && found.size === 0)
      return false;
    if (!found.isFile() && !found.isDirectory()) return true;
  } catch (error) {
    return errorCode(error) !== 'ENOENT';
  }
  const project = projectOf(file, home);
  const own = [home, cwd ?? home].map(real).filter((folder) => isWithin(folder, file));
  if (isThrowaway(file) && own.length > 0) return false;
  if (project) return !isGenerated(dirname(file), project);
  // A home or working folder may itself lie among the temporary files.
  return !scratch
    .map(real)
    .some((temp) => isWithin(temp, file) && own.every((folder) => isWithin(folder, temp)));
}
