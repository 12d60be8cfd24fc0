import * as z from 'zod';
import { Refusal } from '../../../../policy/refusal.ts';
import { label } from '../../machine/wording.ts';
import type { Match } from '../logs/matches.ts';
import { ARGUMENTS, condition, defineWatchType, type CheckContext } from '../watch-type.ts';

export const commandWatch = defineWatchType({
  name: 'command',
  about: "A safe command's output starts or stops matching",
  usage: 'command, pattern, when starts|stops',
  example: "--command 'docker ps' --pattern postgres",
  reuses: 'run_safe_command',
  input: {
    command: z.string().min(1).max(2000).describe('Read-only command'),
    pattern: ARGUMENTS.pattern.describe('Regular expression for a line of its output'),
    when: z.enum(['starts', 'stops']).optional().describe('Fires when matching'),
    path: ARGUMENTS.path.optional().describe('Folder to run it in'),
    seconds: ARGUMENTS.seconds(30),
  },
  state: z.object({ firesOnMatch: z.boolean(), isFiring: z.boolean() }),
  watcher({ command, pattern, when, path, seconds }) {
    const name = `\`${label(command, 100)}\``;
    const firstMatch = async (context: CheckContext): Promise<Match | undefined> => {
      const { listing } = await context.reuse({ command, cwd: path });
      const lines = listing?.lines ?? [];
      const [match] = await context.scanner.ask('text', { text: lines.join('\n'), pattern });
      if (match || listing?.footer(lines.length) === undefined) return match;
      throw new Refusal(`${name} prints too much to be matched in full. Narrow it with grep or tail.`);
    };
    return {
      everyMs: seconds * 1000,
      async begin(context) {
        // Left open, it waits for whichever would be a change.
        const firesOnMatch = when ? when === 'starts' : !(await firstMatch(context));
        const watching = `${name} to ${firesOnMatch ? 'start' : 'stop'} matching /${label(pattern)}/`;
        return { state: { firesOnMatch, isFiring: false }, watching };
      },
      async check(before, context) {
        const match = await firstMatch(context);
        const isFiring = before.firesOnMatch === (match !== undefined);
        const status = match
          ? `${name} matches: ${match.line}`
          : `${name} does not match /${label(pattern)}/.`;
        return { state: { ...before, isFiring }, ...condition(before.isFiring, isFiring, status) };
      },
    };
  },
});
