import { basename } from 'node:path';
import * as z from 'zod';
import type { Caller } from '../calls/caller.ts';
import { visible } from '../system/terminal-text.ts';
import { AGENT_NAMES } from '../tools/agents/session.ts';
import type { LocalAgent } from './endpoint.ts';

export const localAgentSchema = z.object({
  agent: z.enum(['claude', 'codex']).optional(),
  session: z
    .string()
    .regex(/^[\w-]{1,100}$/)
    .optional()
    .catch(undefined),
  cwd: z.string().optional(),
});

/** Each session is a caller of its own, with its own limits and watches. */
export function agentCaller({ agent, session, cwd = '' }: LocalAgent): Caller {
  const project = visible(basename(cwd).slice(0, 60));
  return {
    kind: 'agent',
    id: [agent ?? 'agent', session].filter(Boolean).join(':'),
    name: `${agent ? AGENT_NAMES[agent] : 'A local agent'}${project && ` in ${project}`}`,
    session,
  };
}
