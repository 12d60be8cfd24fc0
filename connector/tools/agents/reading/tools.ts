import * as z from 'zod';
import { defineTool, type Tool } from '../../../calls/tool.ts';
import { listSessions, searchSessions } from './list.ts';
import { ownerTools } from './owner-tools.ts';
import { listProjects } from './projects.ts';
import { readSession } from './read.ts';
import type { ReadingParts } from './rows.ts';
import { describeUsage } from './usage.ts';

const words = z
  .string()
  .trim()
  .refine((typed) => typed.length > 0 && typed.length <= 1000, 'must have 1 to 1,000 characters');
// Models send an empty string for an argument that they mean to leave out.
const optionalWords = z
  .string()
  .refine((typed) => typed.length <= 1000, 'must be at most 1,000 characters')
  .transform((typed) => typed.trim() || undefined)
  .optional();
const limit = (initial: number, most: number): z.ZodDefault<z.ZodInt> =>
  z.int().min(1).max(most).default(initial);
const place = z.int().min(0);
const READS = { scope: 'pc.agents', effect: 'reads' } as const;

export function readingTools(parts: ReadingParts): Tool[] {
  return [
    defineTool({
      name: 'list_agent_sessions',
      ...READS,
      local: true,
      description: 'Claude Code and Codex sessions on the PC, open ones first: working, idle or waiting.',
      input: {
        project: optionalWords,
        agent: z.enum(['claude', 'codex']).optional(),
        archived: z.boolean().optional(),
        limit: limit(12, 500),
        offset: place.default(0),
      },
      run: (wanted, context) => listSessions(parts, wanted, context),
    }),
    defineTool({
      name: 'search_agent_sessions',
      ...READS,
      description: 'Finds sessions by a few loose words from their messages, commands, title or project.',
      input: { query: words, project: optionalWords, limit: limit(5, 50) },
      run: (wanted, context) => searchSessions(parts, wanted, context),
    }),
    defineTool({
      name: 'read_agent_session',
      ...READS,
      long: true,
      description:
        "A session's status and latest messages, by id or alias. waitSeconds: for its turn to end.",
      input: {
        id: words,
        limit: limit(12, 500),
        before: place.optional(),
        after: place.optional(),
        waitSeconds: place.max(3000).optional(),
      },
      run: (wanted, context) => readSession(parts, wanted, context),
    }),
    defineTool({
      name: 'list_projects',
      ...READS,
      description:
        'Folders that coding agents have worked in, with branch, uncommitted changes and open sessions.',
      input: { limit: limit(15, 200), offset: place.default(0) },
      run: (wanted, context) => listProjects(parts, wanted, context),
    }),
    defineTool({
      name: 'get_agent_usage',
      ...READS,
      description:
        "Agents' tokens, estimated cost and plan limits. period: today, 7d, month (default), all, a date.",
      input: {
        period: optionalWords,
        by: z.enum(['day', 'project', 'model', 'session']).default('model'),
        project: optionalWords,
        id: optionalWords,
        offset: place.default(0),
      },
      run: (wanted, context) => describeUsage(parts, wanted, context),
    }),
    ...ownerTools(parts),
  ];
}
