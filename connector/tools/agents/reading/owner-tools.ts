import * as z from 'zod';
import { sharedFolder } from '../../../calls/path-argument.ts';
import { count } from '../../../calls/phrases.ts';
import { text } from '../../../calls/result.ts';
import { defineTool, type Tool } from '../../../calls/tool.ts';
import { nameOf, problemSummary, shownFolder, type ReadingParts } from './rows.ts';

const id = z.string().trim().min(1).max(1000);
const alias = z
  .string()
  .trim()
  .max(80)
  .regex(/^[^\p{Cc}\p{Bidi_Control}\u2028\u2029]*$/u, 'must be one line');

export function ownerTools(parts: ReadingParts): Tool[] {
  const { sessions } = parts;
  const named = (subject: string, name: string, former: string | undefined): string =>
    name
      ? `${subject} is now "${name}".${former ? ` ${former} no longer is.` : ''}`
      : `${subject} has no alias now.`;
  return [
    defineTool({
      name: 'name_agent_session',
      scope: 'owner',
      effect: 'acts',
      harmless: true,
      description: 'Gives a session an alias, which works wherever its id does. An empty one removes it.',
      input: { id, alias },
      async run(args, { guard }) {
        const session = await sessions.find(args.id, guard);
        const former = sessions.names.setAlias('session', session.id, args.alias);
        const data = { id: session.id, alias: args.alias };
        return { text: named(`Session ${session.id}`, args.alias, former), data };
      },
    }),
    defineTool({
      name: 'name_project',
      scope: 'owner',
      effect: 'acts',
      harmless: true,
      description: 'Gives a project an alias, which works wherever its path does. An empty one removes it.',
      input: { path: sharedFolder(), alias },
      run({ path, alias: name }, { guard }) {
        const former = sessions.names.setAlias('project', path.real, name);
        const data = { path: shownFolder(path), alias: name };
        return { text: named(data.path, name, former && guard.show(former)), data };
      },
    }),
    defineTool({
      name: 'archive_agent_session',
      scope: 'owner',
      effect: 'acts',
      harmless: true,
      description: 'Takes a session off the list, or puts it back. Its transcript is not touched.',
      input: { id, archived: z.boolean().default(true) },
      async run({ id: typed, archived }, { guard }) {
        const session = await sessions.find(typed, guard);
        sessions.names.setArchived(session.id, archived);
        const outcome = archived ? 'is archived. Search still finds it' : 'is back on the list';
        return { text: `${nameOf(session)} ${outcome}.`, data: { id: session.id, archived } };
      },
    }),
    defineTool({
      name: 'check_agent_transcripts',
      scope: 'owner',
      effect: 'reads',
      description: 'Brings the session index up to date, and names the transcripts that are not understood.',
      input: {},
      async run(_args, { guard }) {
        const { sessions: shared, outside, problems } = await sessions.list(guard);
        const total = outside.reduce((sum, folder) => sum + folder.sessions, shared.length);
        const summary = problemSummary(problems).join(' ');
        const understood = `${count(total, 'session')} understood, ${shared.length} in shared folders.`;
        return { ...text(summary || understood), data: { sessions: total, problems } };
      },
    }),
  ];
}
