import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { clip } from '../../../../policy/redaction.ts';
import { visible } from '../../../system/terminal-text.ts';
import { parseFields } from '../transcripts/fields.ts';
import { startTicks } from './linux.ts';
import { namesIn } from './names-in.ts';
import type { OpenSession, OpenSessions } from './open-session.ts';

const words = z.string().optional().catch(undefined);
// Only the id and the process are insisted on: to miss an open session would let a second process write it.
const ENTRY = z.object({
  pid: z.int().positive(),
  sessionId: z.string(),
  procStart: words,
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
      if (!entry || !isRunning(entry)) continue;
      const other = open.get(entry.sessionId);
      if (other) other.isContested = true;
      if (other?.where === 'terminal') continue;
      const { pid, status, waitingFor } = entry;
      open.set(entry.sessionId, {
        agent: 'claude',
        where: placeOf(entry),
        state: status === 'busy' ? 'working' : status === 'waiting' ? 'waiting' : 'idle',
        waitingFor: status === 'waiting' ? visible(clip(waitingFor ?? 'input', 80)) : undefined,
        pid,
        isContested: other !== undefined,
        since: entry.statusUpdatedAt,
        socket: entry.messagingSocketPath,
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
