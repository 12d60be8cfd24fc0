import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { clip } from '../../../../policy/redaction.ts';
import { visible } from '../../../system/terminal-text.ts';
import { parseFields } from '../transcripts/fields.ts';
import { pidNamespace, startTicks } from './linux.ts';
import { namesIn } from './names-in.ts';
import type { OpenSession, OpenSessions } from './open-session.ts';

const BELIEVED_MS = 86_400_000;
const words = z.string().optional().catch(undefined);
// Only the id and the process are insisted on: to miss an open session would let a second process write it.
const ENTRY = z.object({
  pid: z.int().positive(),
  sessionId: z.string(),
  procStart: words,
  pidDomain: words,
  kind: words,
  entrypoint: words,
  status: words,
  waitingFor: words,
  messagingSocketPath: words,
  statusUpdatedAt: z.number().optional().catch(undefined),
});
type Entry = z.output<typeof ENTRY>;

/** An entry outlives a process that was killed. */
function isRunning({ pid, procStart }: Entry): boolean {
  if (process.platform === 'linux') {
    const started = startTicks(pid);
    return started !== undefined && started === (procStart ?? started);
  }
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A container that shares the folder. Its processes cannot be seen, so a recent entry is believed. */
function isInContainer({ pidDomain, statusUpdatedAt = 0 }: Entry): boolean {
  const namespace = /pid:\[\d+\]$/.exec(pidDomain ?? '')?.[0];
  return (
    namespace !== undefined && namespace !== pidNamespace() && Date.now() - statusUpdatedAt < BELIEVED_MS
  );
}

function placeOf({ kind = 'interactive', entrypoint }: Entry): OpenSession['where'] {
  if (kind !== 'interactive') return 'background';
  return entrypoint?.startsWith('sdk') ? 'program' : 'terminal';
}

/** The list that Claude Code keeps of its running processes, which `claude agents` reads too. */
export class ClaudeRegistry {
  readonly #folder: string;
  #entries = new Map<string, Entry | undefined>();

  constructor(claudeHome: string) {
    this.#folder = join(claudeHome, 'sessions');
  }

  read(): OpenSessions {
    const names = namesIn(this.#folder).filter((name) => /^\d+\.json$/.test(name));
    // A file that is being rewritten is empty for a moment.
    this.#entries = new Map(names.map((name) => [name, this.#entry(name) ?? this.#entries.get(name)]));
    const open: OpenSessions = new Map();
    for (const entry of this.#entries.values()) {
      if (!entry) continue;
      const isAfar = isInContainer(entry);
      if (!isAfar && !isRunning(entry)) continue;
      const other = open.get(entry.sessionId);
      if (other) other.isContested = true;
      if (other && (isAfar || other.where === 'terminal')) continue;
      const { pid, status, waitingFor } = entry;
      open.set(entry.sessionId, {
        agent: 'claude',
        state: status === 'busy' ? 'working' : status === 'waiting' ? 'waiting' : 'idle',
        waitingFor: status === 'waiting' ? visible(clip(waitingFor ?? 'input', 80)) : undefined,
        isContested: other !== undefined,
        since: entry.statusUpdatedAt,
        // A container's process id and socket would name something else here.
        ...(isAfar
          ? { where: 'program' }
          : { where: placeOf(entry), pid, socket: entry.messagingSocketPath }),
      });
    }
    return open;
  }

  #entry(name: string): Entry | undefined {
    try {
      return ENTRY.safeParse(parseFields(readFileSync(join(this.#folder, name), 'utf8'))).data;
    } catch {
      return undefined;
    }
  }
}
