import { existsSync } from 'node:fs';
import { basename, resolve, sep } from 'node:path';
import { isStatePath } from './homeport.ts';
import { inlineCode } from './interpreters.ts';
import { names, type Run, UNKNOWN } from './step.ts';
import {
  foldersAfter,
  holdsWork,
  isFolder,
  isThrowaway,
  isWithin,
  matches,
  pathsOf,
  PATTERN,
  projectOf,
  type Workplace,
} from './workplace.ts';

const CHANGES_FOLDER = names('cd chdir pushd set-location push-location');
/** Programs whose inner command sees the same files from the same folder. */
const STAYS_HERE =
  names(`sh bash zsh dash command builtin exec time nice ionice nohup setsid stdbuf timeout env
  xvfb-run cross-env npx uv poetry pipenv python python3 node`);
const LEAVES = /^(?:-[a-z]*C|-w$|--(?:chdir|directory|cwd|prefix|project|workspace))/;
const PLAIN_COPY = /^(?:-[rRafvpuiLP]+|--(?:recursive|archive|force|verbose|update))$/;
/** One substitution, with no flag that writes a file or runs a command. */
const SUBSTITUTION = /^[\d,$]*s([/|#@:,])(?:(?!\1)[^\\\n]|\\.)*\1(?:(?!\1)[^\\\n]|\\.)*\1[gIi\d]*$/;
const DESTROYS =
  /rmtree|rmdir|rm_?(?:sync|rf|r\b)|\brm\b|remove|unlink|delete|truncate|\bdrop|kill|shutil|rename|\bos\.replace|copy_?file|system\b|subprocess|child_process|spawn|popen|\bexec|\beval|getattr|__import__|importlib|ctypes|base64|\bqx\b|\bfunction\s*\(\s*['"]|\bfrom\s+os\s+import/i;
const WRITES = /write|dump(?!s)|save|to_\w+\(|['"][wa>][bt+]*['"]|['"]>/i;
/** With these, the names in a piece of code do not say where its files are. */
const ROAMS = /chdir|expanduser|\bhome(?:dir)?\(|environ|getenv|process\.env/;
const LOOPS = /\b(?:for|while|until)\b[^]*\bdone\b/;

interface Transfer {
  name: string;
  sources: readonly string[];
  target: string;
}

const overwrites = (how: string): string => `overwrites a file that exists (${how})`;
const unseen = (how: string): string =>
  `may overwrite a file whose place is only known once it runs (${how})`;

/**
 * Reads an agent's command with the files in view. An agent's own editor changes a project unasked, and it
 * can run any script that it writes, so holding those things here would guard nothing and only nag.
 */
export class Lookout {
  readonly #place: Workplace;
  readonly #command: string;
  readonly #changes: string[] = [];
  readonly #made: string[] = [];
  readonly #written: { word: string; how: string }[] = [];
  readonly #edited: string[] = [];
  readonly #transfers: Transfer[] = [];
  /** Whether it makes a link, or a move that is not followed here. */
  #rearranges = false;

  constructor(command: string, place: Workplace) {
    this.#command = command;
    this.#place = place;
  }

  /** Whether what this program runs in its turn can be judged by the same files. */
  staysHere({ name, args }: Run): boolean {
    return STAYS_HERE.has(name) && !args.some((arg) => LEAVES.test(arg));
  }

  /** Whether a script that the command writes and then runs is one that an agent wrote, and looks harmless. */
  trustsScript(name: string, started: ReadonlySet<string>): boolean {
    const isFetched = started.has('curl') || started.has('wget');
    return /\.(?:py|[cm]?[jt]s)$/.test(name) && !isFetched && !DESTROYS.test(this.#command);
  }

  noteWrite(word: string, how = '>'): void {
    this.#written.push({ word, how });
  }

  /** True if the call is left to `verdict`, and false if the usual rules apply. */
  takes(call: Run): boolean {
    const { name, args } = call;
    const operands = args.filter((arg) => arg === '-' || !arg.startsWith('-'));
    if (CHANGES_FOLDER.has(name)) this.#changes.push(operands[0] ?? '~');
    if (name === 'popd' && !this.#command.includes('pushd')) this.#changes.push('-');
    if (name === 'mkdir') this.#made.push(...operands);
    if (name === 'ln' || (name === 'git' && args.includes('mv'))) this.#rearranges = true;
    if ([call.program, ...args, call.input ?? ''].some(isStatePath) || call.program.includes(UNKNOWN))
      return false;
    if (name === 'kill') return args.length > 0 && args.every((arg) => /^%\d*$/.test(arg));
    if (name === 'sed') return this.#takesEdit(args, operands);
    if (name !== 'cp' && name !== 'mv') return this.#takesCode(call);
    const target = operands.at(-1);
    if (!target || operands.length < 2 || /^\/(?:dev|proc|sys)\//.test(target)) return false;
    if (!args.every((arg) => !arg.startsWith('-') || PLAIN_COPY.test(arg))) {
      this.#rearranges = true;
      return false;
    }
    this.#transfers.push({ name, sources: operands.slice(0, -1), target });
    return true;
  }

  /** Why what was noted needs the owner's yes, if it does. */
  verdict(): string | undefined {
    const isMoved = /\b(?:HOME|PWD|CDPATH)=/.test(this.#command);
    const climbs = this.#changes.some((change) => change.includes('..')) && LOOPS.test(this.#command);
    const folders = isMoved || climbs ? [] : foldersAfter(this.#changes, this.#place);
    const find = (word: string): string[] | undefined =>
      isMoved ? undefined : pathsOf(word, folders, this.#place.home);

    const targets: { path: string; how: string }[] = [];
    for (const { word, how } of this.#written) {
      const paths = PATTERN.test(word) ? undefined : find(word);
      if (!paths && !isThrowaway(word)) return unseen(how);
      targets.push(...(paths ?? []).map((path) => ({ path, how })));
    }
    for (const transfer of this.#transfers) {
      const paths = this.#destinations(transfer, find);
      if (!paths) return unseen(transfer.name);
      targets.push(...paths.map((path) => ({ path, how: transfer.name })));
    }
    const moved = targets.filter(({ how }) => how === 'mv');
    for (const target of targets) {
      // A link or a move earlier in the command can put work where there is none yet.
      const fills = (other: typeof target): boolean => other !== target && isWithin(other.path, target.path);
      if (this.#rearranges && !isThrowaway(target.path)) return unseen(target.how);
      if (holdsWork(target.path, this.#place) || moved.some(fills)) return overwrites(target.how);
    }
    const isEdit = (path: string): boolean =>
      !existsSync(path) || projectOf(path, this.#place.home) !== undefined || !holdsWork(path, this.#place);
    const areEdits = this.#edited.every((word) => find(word)?.every((path) => matches(path)?.every(isEdit)));
    return areEdits ? undefined : 'rewrites a file that is in no git project';
  }

  #takesEdit(args: readonly string[], [script = '', ...files]: readonly string[]): boolean {
    const isPlain = args.every((arg) => !arg.startsWith('-') || /^-(?:[Er]?i|[Er]|i\.\w+)$/.test(arg));
    if (!isPlain || !args.some((arg) => /^-[Er]?i/.test(arg)) || !SUBSTITUTION.test(script)) return false;
    this.#edited.push(...files);
    return true;
  }

  #takesCode(call: Run): boolean {
    const code = inlineCode(call);
    if (code === undefined || code.includes(UNKNOWN) || DESTROYS.test(code)) return false;
    if (!WRITES.test(code)) return true;
    if (ROAMS.test(code)) return false;
    const strings = [...code.matchAll(/['"]>?([\w~./ -]{1,255})(?=['"])/g)].map(([, word = '']) => word);
    this.#edited.push(
      ...strings.filter((word) => /\w/.test(word)),
      ...call.args.filter((arg) => arg !== code),
    );
    return true;
  }

  #destinations(
    { name: program, sources, target }: Transfer,
    find: (word: string) => string[] | undefined,
  ): string[] | undefined {
    const places = PATTERN.test(target) ? undefined : find(target);
    if (!places) return undefined;
    const named = (paths: string[] | undefined): string[] | undefined => {
      const found = paths?.map(matches);
      if (!found || found.includes(undefined)) return undefined;
      return found.flatMap((some) => some ?? []).map((path) => basename(path));
    };
    const own = new Set<string>();
    for (const word of sources) {
      let found = named(find(word));
      // What a pattern stands for may be made earlier in the command, under any name that fits.
      if (found?.length === 0) found = named(places.map((place) => place + sep + basename(word)));
      // macOS copies what is in `folder/`, and not the folder.
      const inside = program === 'cp' && word.endsWith('/') ? named(find(`${word}*`)) : [];
      if (!found || !inside) return undefined;
      for (const name of [...found, ...inside]) own.add(name);
    }
    const goesInto = (place: string): boolean =>
      sources.length > 1 || target.endsWith('/') || this.#made.includes(target) || isFolder(place);
    const paths = places.flatMap((place) =>
      goesInto(place) ? [...own].map((name) => place + sep + name) : place,
    );
    return [...new Map(paths.map((path) => [resolve(path), path])).values()];
  }
}
