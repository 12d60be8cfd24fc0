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
  state: z.object({ firesOnMatch: z.boolean(), isFiring: z.boolean(), didRun: z.boolean().default(false) }),
  watcher({ command, pattern, when, path, seconds }) {
    const name = `\`${label(command, 100)}\``;
    const run = async (context: CheckContext): Promise<{ match?: Match; error?: string }> => {
      const { listing, text } = await context.reuse({ command, cwd: path });
      const lines = listing?.lines ?? [];
      // grep exits with 1 when it finds nothing, but prints no error.
      const error =
        listing || typeof text !== 'string'
          ? undefined
          : /^Exit code [1-9][^]*?^stderr:\n(.+)/m.exec(text)?.[1];
      const [match] = await context.scanner.ask('text', { text: lines.join('\n'), pattern });
      if (match || listing?.footer(lines.length) === undefined) return { match, error };
      throw new Refusal(`${name} prints too much to be matched in full. Narrow it with grep or tail.`);
    };
    return {
      everyMs: seconds * 1000,
      async begin(context) {
        // Left open, it waits for whichever would be a change.
        const firesOnMatch = when ? when === 'starts' : !(await run(context)).match;
        const watching = `${name} to ${firesOnMatch ? 'start' : 'stop'} matching /${label(pattern)}/`;
        return { state: { firesOnMatch, isFiring: false, didRun: false }, watching };
      },
      async check(before, context) {
        const { match, error } = await run(context);
        const fault = error === undefined ? '' : ` It fails: ${label(error, 200)}`;
        // No event would come of it. One that has never run may wait for a file to appear.
        if (fault && before.didRun && before.firesOnMatch && !before.isFiring)
          throw new Refusal(fault.trim());
        const isFiring = before.firesOnMatch === (match !== undefined);
        const status = match
          ? `${name} matches: ${match.line}`
          : `${name} does not match /${label(pattern)}/.${fault}`;
        return {
          state: { ...before, isFiring, didRun: !fault },
          ...condition(before.isFiring, isFiring, status),
        };
      },
    };
  },
});
