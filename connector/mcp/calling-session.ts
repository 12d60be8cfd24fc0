import type { LocalAgent } from '../control/endpoint.ts';
import { claudeProcess } from '../hook/claude-process.ts';
import type { Account } from '../state/state-folder.ts';
import { stringOf, type Fields } from '../tools/agents/transcripts/fields.ts';

/** The session on whose behalf the bridge is called now, where the agent tells. */
export function callingSession(
  agent: LocalAgent['agent'],
  meta: Fields,
  account: Account,
): string | undefined {
  if (agent !== 'claude') return stringOf(meta.threadId);
  // The bridge outlives /clear and /resume, which its variable does not follow.
  return (
    stringOf(claudeProcess(account, String(process.ppid))?.sessionId) ?? account.env.CLAUDE_CODE_SESSION_ID
  );
}
