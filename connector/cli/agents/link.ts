import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { errorCode, Refusal } from '../../../policy/refusal.ts';
import { receiptFile } from '../../state/connected-agents.ts';
import { makeStateFolder, type Account } from '../../state/state-folder.ts';
import { Programs } from '../../system/programs.ts';
import { agentHomes } from '../../tools/agents/homes.ts';
import type { Agent } from '../../tools/agents/session.ts';
import { replaceFile } from '../../tools/commands/replace-file.ts';
import { lastingPaths } from '../autostart/launch.ts';
import type { Installation } from './additions.ts';
import { editsFor, type Edit, type Places } from './edits.ts';
import { rewrite, SettingsFile, whileLocked } from './settings-file.ts';

const receiptSchema = z.object({
  places: z.object({ hooks: z.string(), servers: z.string() }),
  node: z.string(),
  bin: z.string(),
  madeFolders: z.array(z.string()),
  before: z.record(z.string(), z.record(z.string(), z.string().nullable())),
});
type Receipt = z.output<typeof receiptSchema>;

const TRACE = /homeport-(?:hook|statusline)\.cjs|HOMEPORT_HOME/;

export interface Change {
  path: string;
  adds: string;
  from: string | undefined;
  to: string | undefined;
}

function placesOf(agent: Agent, account: Account): Places {
  const home = agentHomes(account)[agent];
  if (agent === 'codex') return { hooks: join(home, 'hooks.json'), servers: join(home, 'config.toml') };
  return {
    hooks: join(home, 'settings.json'),
    servers: join(account.env.CLAUDE_CONFIG_DIR ? home : account.home, '.claude.json'),
  };
}

/** Names the file in whatever goes wrong with it. */
export function aboutFile<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const code = errorCode(error);
    if (!code && !(error instanceof Refusal)) throw error;
    const cause = error instanceof Refusal ? error.message : `it is read-only or out of reach (${code})`;
    throw new Refusal(`${path} cannot be used: ${cause}.`);
  }
}

/** One agent's settings, and Homeport's part in them. */
export class Link {
  readonly agent: Agent;
  readonly account: Account;
  readonly isConnected: boolean;
  readonly #receiptFile: string;
  readonly #receipt: Receipt;
  #statusLine = false;

  constructor(agent: Agent, account: Account) {
    this.agent = agent;
    this.account = account;
    this.#receiptFile = receiptFile(account.stateFolder, agent);
    this.isConnected = existsSync(this.#receiptFile);
    try {
      this.#receipt = receiptSchema.parse(JSON.parse(readFileSync(this.#receiptFile, 'utf8')));
    } catch {
      // Homeport's entries are known by their look too. Only emptied lists are then left behind.
      this.#receipt = { places: placesOf(agent, account), node: '', bin: '', madeFolders: [], before: {} };
    }
  }

  get places(): Places {
    return this.#receipt.places;
  }

  get installation(): Installation {
    return { node: this.#receipt.node, bin: this.#receipt.bin, stateFolder: this.account.stateFolder };
  }

  /** Makes this copy of Homeport the one to connect. */
  aim(statusLine: boolean): void {
    if (placesOf(this.agent, this.account).hooks !== this.places.hooks)
      throw new Refusal(
        `${this.places.hooks} is connected, and the agent's folder is now another. First run: homeport agents disconnect`,
      );
    const paths = lastingPaths(new Programs(this.account.env), process.argv[1] ?? '', 'agents connect');
    Object.assign(this.#receipt, paths);
    this.#statusLine = statusLine;
  }

  /** What would change. It refuses if any file cannot take its change, so that none is made. */
  plan(way: 'connect' | 'disconnect'): Change[] {
    const trial = structuredClone(this.#receipt);
    return this.#edits().flatMap((edit) =>
      aboutFile(edit.path, () => {
        const file = new SettingsFile(edit.path);
        const to = edit[way](file.text, trial.before[edit.path] ?? {});
        if (to === file.text) return [];
        file.checkWritable();
        return [{ path: edit.path, adds: edit.adds, from: file.text, to }];
      }),
    );
  }

  async connect(): Promise<void> {
    const receipt = this.#receipt;
    makeStateFolder(this.account.stateFolder);
    await this.#rewrite((edit, file) => {
      const text = edit.connect(file.text, (receipt.before[edit.path] ??= {}));
      receipt.madeFolders.push(...file.missingFolders());
      // The way back is on the disk before the change is.
      replaceFile(this.#receiptFile, Buffer.from(JSON.stringify(receipt)), undefined);
      return text;
    });
  }

  async disconnect(): Promise<void> {
    const { before, madeFolders } = this.#receipt;
    await this.#rewrite((edit, file) => edit.disconnect(file.text, before[edit.path] ?? {}));
    for (const folder of madeFolders)
      if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
    rmSync(this.#receiptFile, { force: true });
  }

  /** Whether there is anything to take out. If not, files that are broken or the owner's alone are left in peace. */
  leftTraces(): boolean {
    const hasTrace = (path: string): boolean =>
      existsSync(path) && aboutFile(path, () => TRACE.test(readFileSync(path, 'latin1')));
    return this.isConnected || Object.values(this.places).some(hasTrace);
  }

  #edits(): Edit[] {
    return editsFor(this.agent, this.places, this.installation, this.#statusLine);
  }

  async #rewrite(changed: (edit: Edit, file: SettingsFile) => string | undefined): Promise<void> {
    for (const edit of this.#edits()) {
      const { path } = edit;
      await whileLocked(path, () => aboutFile(path, () => rewrite(path, (file) => changed(edit, file))));
    }
  }
}
