import { EventEmitter } from 'node:events';
import { existsSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../policy/refusal.ts';
import { isTree, issuesOf, readEditedJson, type Tree } from './edited-json.ts';
import { settingsSchema, type Config } from './settings-schema.ts';
import { Withdrawals } from './withdrawals.ts';

/** Every setting under its dotted key, such as `limits.resultBytes`. */
function flatten(tree: object, prefix = ''): [string, unknown][] {
  return Object.entries(tree).flatMap(([name, value]: [string, unknown]) =>
    isTree(value) ? flatten(value, `${prefix}${name}.`) : [[prefix + name, value]],
  );
}

function withValue(tree: Tree, [name = '', ...rest]: string[], value: unknown): Tree {
  const inner = tree[name];
  return { ...tree, [name]: rest.length > 0 ? withValue(isTree(inner) ? inner : {}, rest, value) : value };
}

/** `config.json`, which holds only what the owner changed. */
export class Settings extends EventEmitter<{ changed: [] }> {
  readonly path: string;
  readonly #withdrawals = new Withdrawals();
  #current: Config;
  /** The shared folders, while the disk refuses to store that one was removed. */
  #unsavedFolders: string[] | undefined;

  constructor(stateFolder: string) {
    super();
    this.path = join(stateFolder, 'config.json');
    this.#current = this.#load().value;
  }

  get current(): Config {
    return this.#current;
  }

  get entries(): [string, unknown][] {
    return flatten({ ...this.#current, publicUrl: this.#current.publicUrl });
  }

  /** The settings in the file now, with any edit made by hand since the start. */
  saved(): Config {
    return this.#load().value;
  }

  /** Saves one setting and puts it in force. Undefined restores its default. */
  set(key: string, value: unknown): void {
    if (!this.entries.some(([known]) => known === key)) {
      throw new Refusal(`There is no setting named ${key}. To list them: homeport config`);
    }
    const written = withValue(this.#load().written, key.split('.'), value);
    const { data: config, error } = settingsSchema.safeParse(written);
    if (error) throw new Refusal(`Not saved. ${issuesOf(error)}.`);
    // Written beside it and then renamed, so that a crash cannot leave half a file.
    const target = existsSync(this.path) ? realpathSync(this.path) : this.path;
    writeFileSync(`${target}.new`, `${JSON.stringify(written, null, 2)}\n`, { mode: 0o600, flush: true });
    renameSync(`${target}.new`, target);
    this.#unsavedFolders = undefined;
    this.#current = config;
    this.emit('changed');
  }

  /** Shares only these of the folders. It is in force even if it cannot be saved. */
  keepFolders(folders: string[]): void {
    this.#unsavedFolders = folders;
    this.#current = { ...this.#current, folders };
    this.emit('changed');
    this.#withdrawals.save(() => {
      if (this.#unsavedFolders) this.set('folders', this.#unsavedFolders);
    });
  }

  close(): void {
    this.#withdrawals.close();
  }

  #load(): { written: Tree; value: Config } {
    const { written, value } = readEditedJson(this.path, settingsSchema);
    const unsaved = this.#unsavedFolders && { folders: this.#unsavedFolders };
    return { written: { ...written, ...unsaved }, value: { ...value, ...unsaved } };
  }
}
