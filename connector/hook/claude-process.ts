import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Account } from '../state/state-folder.ts';
import { agentHomes } from '../tools/agents/homes.ts';
import { amountOf, parseFields, type Fields } from '../tools/agents/transcripts/fields.ts';

/** What a running Claude Code says of itself. Undefined too in the moment in which it rewrites that. */
export function claudeProcess(account: Account, pid = account.env.CLAUDE_PID): Fields | undefined {
  try {
    return parseFields(readFileSync(join(agentHomes(account).claude, 'sessions', `${pid}.json`), 'utf8'));
  } catch {
    return undefined;
  }
}

/**
 * Claude Code shows its dialog beside the hook, and leaves the hook running after a yes in the terminal.
 * Gives a way to tell that the dialog has gone, or undefined if there is none to follow.
 */
export function followDialog(account: Account): (() => boolean) | undefined {
  const first = claudeProcess(account);
  if (first?.entrypoint !== 'cli') return undefined;
  const changedAt = (entry: Fields): number => amountOf(entry.statusUpdatedAt);
  // The dialog opens at about the time that the hook starts, and may be answered before it is seen here.
  let last = first;
  return () => {
    const now = claudeProcess(account) ?? last;
    if (changedAt(now) < performance.timeOrigin && now.status === first.status) return false;
    if (now.status !== 'waiting') return true;
    if (last.status !== 'waiting') last = now;
    return changedAt(now) !== changedAt(last);
  };
}
