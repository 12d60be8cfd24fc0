import { Option, type Command } from 'commander';
import { addDataCommand, wholeNumber } from './command.ts';
import { fromHere } from './folders.ts';
import { runAndPrint } from './owner-call.ts';

interface Options {
  json?: boolean;
  project?: string;
  limit?: number;
  offset?: number;
  agent?: string;
  archived?: boolean;
}

const place = wholeNumber(0, Number.MAX_SAFE_INTEGER);

export function addSessions(program: Command): void {
  const sessions = addDataCommand(
    program,
    'sessions [words...]',
    'List Claude Code and Codex sessions, or search them',
    'sessions cart rounding',
  )
    .option('-p, --project <project>', 'only this project, by its path, name or alias')
    .addOption(new Option('--agent <agent>', 'list only this agent').choices(['claude', 'codex']))
    .option('--archived', 'list the archived sessions')
    .option('-n, --limit <number>', 'how many', wholeNumber(1, 500))
    .option('--offset <number>', 'how many to pass over', place);
  // Every option given is passed on, so that one which does not apply is refused, not ignored.
  const run = (tool: string, args: object = {}): Promise<void> => {
    const { json, project, ...options } = sessions.opts<Options>();
    const path = project && /^\.|[\\/]/.test(project) ? fromHere(project) : project;
    return runAndPrint(tool, { ...options, ...(path && { project: path }), ...args }, { json });
  };
  const add = (usage: string, summary: string, example: string): Command =>
    addDataCommand(sessions, usage, summary, `sessions ${example}`);
  const search = (words: string[]): Promise<void> => run('search_agent_sessions', { query: words.join(' ') });

  sessions.action((words: string[]) => (words.length > 0 ? search(words) : run('list_agent_sessions')));
  add('search <words...>', 'Search, also for a word such as "usage"', 'search usage report').action(search);
  add('show <id>', "Show a session's status and latest messages", 'show 3f9c2a1b --wait 600')
    .option('--before <entry>', 'the entries before this one', place)
    .option('--after <entry>', 'the entries after this one', place)
    .option('--wait <seconds>', 'wait for its turn to end', wholeNumber(0, 3000))
    .action((id: string, { wait, before, after }: Record<string, number | undefined>) =>
      run('read_agent_session', { id, before, after, waitSeconds: wait }),
    );
  add('projects', 'List the projects', 'projects').action(() => run('list_projects'));
  add('usage [period]', 'Tokens, estimated cost and plan limits', 'usage week --by project')
    .addOption(
      new Option('--by <group>', 'what the rows are').choices(['day', 'project', 'model', 'session']),
    )
    .action((period: string | undefined, { by }: { by?: string }) => run('get_agent_usage', { period, by }));
  add('alias <id> [alias...]', 'Name a session, or remove its alias', 'alias 3f9c2a1b cart').action(
    (id: string, alias: string[]) => run('name_agent_session', { id, alias: alias.join(' ') }),
  );
  add(
    'alias-project <path> [alias...]',
    'Name a project, or remove its alias',
    'alias-project . shop',
  ).action((path: string, alias: string[]) =>
    run('name_project', { path: fromHere(path), alias: alias.join(' ') }),
  );
  add('archive <id>', 'Take a session off the list', 'archive cart').action((id: string) =>
    run('archive_agent_session', { id, archived: true }),
  );
  add('unarchive <id>', 'Put a session back on the list', 'unarchive cart').action((id: string) =>
    run('archive_agent_session', { id, archived: false }),
  );
}
