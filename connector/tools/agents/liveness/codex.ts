import { statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { within } from '../../../calls/within.ts';
import { connectToDaemon, type AppServer } from '../codex/app-server.ts';
import type { Activity } from '../session.ts';
import { argumentsOf, lockHolders } from './linux.ts';
import { namesIn } from './names-in.ts';
import type { OpenSessions } from './open-session.ts';

const STATUS = z.object({ type: z.string(), activeFlags: z.array(z.string()).default([]) });
const CHANGE = z.object({ threadId: z.string(), status: STATUS });
const READ = z.object({ thread: z.object({ status: STATUS }) });
/** A daemon that hangs must not hang the list. */
const DAEMON_MS = 1000;
const LINGER_MS = 60_000;

function activityOf({ type, activeFlags: [flag] }: z.output<typeof STATUS>): Activity | undefined {
  if (type === 'notLoaded') return undefined;
  if (type !== 'active') return { state: 'idle' };
  if (!flag) return { state: 'working' };
  return {
    state: 'waiting',
    waitingFor: flag === 'waitingOnApproval' ? 'permission prompt' : 'input needed',
  };
}

/** Codex's open threads: each has a lock file, and the daemon knows what its own are doing. */
export class CodexThreads {
  readonly #home: string;
  readonly #isInTurn: (id: string) => Promise<boolean>;
  /** Asked for once, and then kept up to date by the daemon's notifications. */
  readonly #inDaemon = new Map<string, (Activity & { since?: number }) | undefined>();
  #daemon: Promise<AppServer | undefined> | undefined;
  #linger: NodeJS.Timeout | undefined;

  /** `isInTurn` asks the transcript, which is all there is for a process without the daemon. */
  constructor(codexHome: string, isInTurn: (id: string) => Promise<boolean>) {
    this.#home = codexHome;
    this.#isInTurn = isInTurn;
  }

  async read(): Promise<OpenSessions> {
    const folder = join(this.#home, 'thread-writer-locks');
    const ids = namesIn(folder).flatMap((name) => /^([\w-]+)\.lock$/.exec(name)?.[1] ?? []);
    const open: OpenSessions = new Map();
    if (ids.length === 0) return open;
    await within(DAEMON_MS, this.#askDaemon(ids));
    let holders: Map<string, number> | undefined;
    for (const id of ids) {
      const activity = this.#inDaemon.get(id);
      if (activity) {
        open.set(id, { ...activity, agent: 'codex', where: 'terminal', inDaemon: true });
        continue;
      }
      // The file outlives a process that was killed, and the lock does not.
      const lock = statSync(join(folder, `${id}.lock`), { throwIfNoEntry: false, bigint: true });
      const pid = (holders ??= lockHolders()).get(String(lock?.ino));
      if (pid === undefined) continue;
      const isHeadless = argumentsOf(pid).some((word) => /^(?:e|exec|review|(?:app|mcp)-server)$/.test(word));
      const state = (await this.#isInTurn(id)) ? 'working' : 'idle';
      open.set(id, { agent: 'codex', where: isHeadless ? 'program' : 'terminal', state, pid });
    }
    return open;
  }

  close(): void {
    clearTimeout(this.#linger);
    void this.#daemon?.then((daemon) => daemon?.link.close());
  }

  async #askDaemon(ids: readonly string[]): Promise<void> {
    clearTimeout(this.#linger);
    this.#linger = setTimeout(() => this.close(), LINGER_MS).unref();
    const daemon = await (this.#daemon ??= this.#connect());
    if (!daemon) return;
    for (const id of this.#inDaemon.keys()) if (!ids.includes(id)) this.#inDaemon.delete(id);
    const ask = async (threadId: string): Promise<void> => {
      const answer = await daemon.ask('thread/read', { threadId }, READ).catch(() => undefined);
      if (!this.#inDaemon.has(threadId))
        this.#inDaemon.set(threadId, answer && activityOf(answer.thread.status));
    };
    await Promise.all(ids.filter((id) => !this.#inDaemon.has(id)).map(ask));
  }

  async #connect(): Promise<AppServer | undefined> {
    const daemon = await connectToDaemon(this.#home);
    daemon?.on('message', ({ method, params }) => {
      const change = method === 'thread/status/changed' ? CHANGE.safeParse(params).data : undefined;
      const activity = change && activityOf(change.status);
      if (activity) this.#inDaemon.set(change.threadId, { ...activity, since: Date.now() });
      else if (change) this.#inDaemon.delete(change.threadId);
    });
    void Promise.resolve(daemon?.link.ended).then(() => {
      this.#daemon = undefined;
      this.#inDaemon.clear();
    });
    return daemon;
  }
}
