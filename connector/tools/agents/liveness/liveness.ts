import type { Account } from '../../../state/state-folder.ts';
import { agentHomes } from '../homes.ts';
import { ClaudeRegistry } from './claude.ts';
import { CodexThreads } from './codex.ts';
import type { OpenSession, OpenSessions } from './open-session.ts';

const LOOK_MS = 1000;

/** Which sessions are open, where, and what they are doing. It starts no program. */
export class Liveness {
  readonly #claude: ClaudeRegistry;
  readonly #codex: CodexThreads;
  readonly #own: OpenSessions = new Map();
  readonly #listeners = new Set<() => void>();
  #timer: NodeJS.Timeout | undefined;
  #seen = '';

  /** `isInTurn` says whether a session's transcript ends inside a turn. */
  constructor(account: Account, isInTurn: (id: string) => Promise<boolean>) {
    const homes = agentHomes(account);
    this.#claude = new ClaudeRegistry(homes.claude);
    this.#codex = new CodexThreads(
      homes.codex,
      async (id) => !this.#own.has(id) && isInTurn(id).catch(() => false),
    );
  }

  /** By session id. A session that is absent is closed. */
  async activities(): Promise<ReadonlyMap<string, OpenSession>> {
    return new Map([...(await this.elsewhere()), ...this.#own]);
  }

  /** Without regard to what Homeport means to run. */
  async elsewhere(): Promise<OpenSessions> {
    return new Map([...(await this.#codex.read()), ...this.#claude.read()]);
  }

  /** For a turn that Homeport runs or has queued. Undefined ends it. */
  noteOwn(id: string, activity: OpenSession | undefined): void {
    if (activity) this.#own.set(id, activity);
    else this.#own.delete(id);
    if (this.#listeners.size > 0) void this.#look();
  }

  /** Hears of each change within a second, until the returned function is called. */
  follow(listener: () => void): () => void {
    this.#listeners.add(listener);
    this.#timer ??= setInterval(() => void this.#look(), LOOK_MS).unref();
    return () => {
      if (!this.#listeners.delete(listener) || this.#listeners.size > 0) return;
      clearInterval(this.#timer);
      this.#timer = undefined;
    };
  }

  close(): void {
    clearInterval(this.#timer);
    this.#listeners.clear();
    this.#codex.close();
  }

  async #look(): Promise<void> {
    const seen = JSON.stringify([...(await this.activities())]);
    if (seen === this.#seen) return;
    this.#seen = seen;
    for (const listener of this.#listeners) listener();
  }
}
