import { clip, redact } from '../../../../policy/redaction.ts';
import { Refusal } from '../../../../policy/refusal.ts';
import { visible } from '../../../system/terminal-text.ts';
import { AGENT_NAMES, type Agent } from '../session.ts';

const SIGN_IN = { claude: 'claude auth login', codex: 'codex login' };
const NOT_SIGNED_IN = /\b401\b|unauthorized|not logged in|\/login|authenticat|missing environment variable/i;

/** Why a turn failed, given the agent's own words. */
export function turnFailure(agent: Agent, words: string): Refusal {
  const said = visible(clip(redact(words), 300)).replace(/\.$/, '');
  return new Refusal(
    NOT_SIGNED_IN.test(said)
      ? `${AGENT_NAMES[agent]} is not logged in (${said}). The owner can run, at the PC: ${SIGN_IN[agent]}`
      : `${AGENT_NAMES[agent]}'s turn failed: ${said}.`,
  );
}
