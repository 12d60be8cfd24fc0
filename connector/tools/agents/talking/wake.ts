import type { Caller } from '../../../calls/caller.ts';
import type { Pipeline } from '../../../calls/pipeline.ts';
import type { Reply } from '../../../calls/result.ts';

export interface Wake {
  creator: Caller;
  watch: { id: string; name: string };
  session: string;
  /** What the watch saw. Anyone may have written it. */
  event: string;
  /** What the creator wants the session to be told. */
  note?: string | undefined;
}

/** Sends a watch's event as a call of its creator, so that every rule of a message holds for it. */
export function wakeSession(
  pipeline: Pick<Pipeline, 'call'>,
  { creator, watch, session, event, note }: Wake,
  signal?: AbortSignal,
): Promise<Reply> {
  const data = event.split(/\r\n|[\n\r\u0085\u2028\u2029]/).map((line) => `> ${line}`);
  const message = [...data, ...(note ? ['', note] : [])].join('\n');
  const tool = creator.kind === 'agent' ? 'wake_own_session' : 'send_agent_message';
  return pipeline.call({ ...creator, watch }, tool, { id: session, message }, signal);
}
