import { closeSync, openSync, readSync } from 'node:fs';
import type { Account } from '../state/state-folder.ts';
import { amountOf, fieldsOf, parseFields } from '../tools/agents/transcripts/fields.ts';
import { claudeProcess } from './claude-process.ts';
import type { HookEvent } from './event.ts';

/** Homeport labels what it relays, and the agents wrap their own notices in tags. */
const NOT_TYPED = /^\s*<|\[Homeport: /;
const JUST_NOW_MS = 5000;
const FIRST_LINE_BYTES = 256 * 1024;

/** A scheduled prompt looks like any other, but does not move the time that Claude Code notes for a typed one. */
function isTypedToClaude(account: Account): boolean {
  const entry = claudeProcess(account);
  const entrypoint = entry?.entrypoint === 'cli' ? 'cli' : (account.env.CLAUDE_CODE_ENTRYPOINT ?? 'cli');
  if (entrypoint === 'cli' && account.env.CLAUDE_PID)
    return Date.now() - amountOf(entry?.promptedAt) < JUST_NOW_MS;
  return /^(?:cli|claude-vscode|claude-desktop)$/.test(entrypoint);
}

/** The transcript's first line tells a terminal or an editor from a script. */
function isTypedToCodex({ transcript = '' }: HookEvent): boolean {
  try {
    const [fd, bytes] = [openSync(transcript, 'r'), Buffer.allocUnsafe(FIRST_LINE_BYTES)];
    const [line = ''] = bytes.toString('utf8', 0, readSync(fd, bytes)).split('\n', 1);
    closeSync(fd);
    const { source, originator } = fieldsOf(parseFields(line)?.payload);
    return (source === 'cli' || source === 'vscode') && originator !== 'codex_exec';
  } catch {
    return false;
  }
}

/** Presence lifts the hold on destructive commands, so a prompt counts only when nothing speaks against it. */
export function isTypedByOwner(event: HookEvent, account: Account): boolean {
  if (event.bySubagent || NOT_TYPED.test(event.prompt)) return false;
  return event.from.agent === 'codex' ? isTypedToCodex(event) : isTypedToClaude(account);
}
