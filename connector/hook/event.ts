import type { LocalAgent } from '../control/endpoint.ts';
import { fieldsOf, stringOf, type Fields } from '../tools/agents/transcripts/fields.ts';

/** What an agent hands to a hook. It is read without a schema library, which would take longer to load than all the rest. */
export interface HookEvent {
  name: string | undefined;
  from: LocalAgent;
  tool: string;
  input: Fields;
  prompt: string;
  transcript: string | undefined;
  bySubagent: boolean;
}

export function readEvent(given: Fields): HookEvent {
  return {
    name: stringOf(given.hook_event_name),
    // Only Codex names its turns.
    from: {
      agent: 'turn_id' in given ? 'codex' : 'claude',
      session: stringOf(given.session_id),
      cwd: stringOf(given.cwd),
    },
    tool: stringOf(given.tool_name) ?? '',
    input: fieldsOf(given.tool_input),
    prompt: stringOf(given.prompt) ?? '',
    transcript: stringOf(given.transcript_path),
    bySubagent: 'agent_id' in given,
  };
}
