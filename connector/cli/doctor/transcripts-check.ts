import { existsSync } from 'node:fs';
import * as z from 'zod';
import { visible } from '../../system/terminal-text.ts';
import { agentHomes } from '../../tools/agents/homes.ts';
import { ok, skipped, warning } from '../../tunnel/finding.ts';
import { ownerCall } from '../owner-call.ts';
import type { Check } from './check.ts';

const reportSchema = z.object({ problems: z.array(z.object({ path: z.string(), isSlight: z.boolean() })) });

export const transcripts: Check = {
  name: 'Agent transcripts',
  async run({ account }) {
    if (!Object.values(agentHomes(account)).some((home) => existsSync(home)))
      return skipped('Neither Claude Code nor Codex has been used here.');
    const { text, data } = await ownerCall('check_agent_transcripts');
    const { problems } = reportSchema.parse(data);
    const worst = problems.findLast(({ isSlight }) => !isSlight) ?? problems.at(-1);
    if (!worst) return ok(text);
    const remedy = worst.isSlight
      ? 'The rest of it is read.'
      : 'If the agent was updated, update Homeport too.';
    return warning(text, `See ${visible(worst.path)}. ${remedy}`);
  },
};
