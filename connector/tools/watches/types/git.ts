import { join } from 'node:path';
import * as z from 'zod';
import { commitLines } from '../../git/log.ts';
import { Repository } from '../../git/repository.ts';
import { headOf, short } from '../../git/revisions.ts';
import { label } from '../../machine/wording.ts';
import { fileGlance } from '../glances.ts';
import { ARGUMENTS, defineWatchType, fired } from '../watch-type.ts';

const headSchema = z.object({
  commit: z.string().optional(),
  branch: z.string(),
  /** The files of which git writes one whenever HEAD moves, however it stores its references. */
  traces: z.array(z.string()),
});

async function readHead(repository: Repository): Promise<z.output<typeof headSchema>> {
  const [commit, { stdout }] = await Promise.all([
    headOf(repository),
    repository.attempt(['symbolic-ref', '--quiet', 'HEAD']),
  ]);
  const reference = stdout.trim();
  const traces =
    repository.setting('extensions.refstorage') === 'reftable'
      ? ['reftable']
      : ['HEAD', 'logs/HEAD', reference];
  return {
    commit,
    branch: reference ? `branch ${label(reference.replace(/^refs\/heads\//, ''))}` : 'a detached HEAD',
    traces: traces.filter(Boolean).map((name) => join(repository.location.gitFolder, name)),
  };
}

export const gitWatch = defineWatchType({
  name: 'git',
  about: 'HEAD moves or the branch changes',
  usage: 'path',
  example: '--path ~/shop',
  reuses: 'git_log',
  input: {
    path: ARGUMENTS.path.describe('Repository'),
    when: z.enum(['commit', 'branch']).optional().describe('Only a change of'),
  },
  state: headSchema,
  watcher: ({ path, when }) => ({
    everyMs: 900_000,
    glance: ({ traces }) => traces.map(fileGlance).join(),
    async begin(context) {
      const repository = await Repository.open(context.guard.clear(path), context);
      const change = { commit: 'HEAD to move', branch: 'the branch to change' };
      const watching = `${when ? change[when] : `${change.commit} or ${change.branch}`} in ${repository.shown}`;
      return { state: await readHead(repository), watching };
    },
    async check(before, context) {
      const repository = await Repository.open(context.guard.clear(path), context);
      const state = await readHead(repository);
      const { commit, branch } = state;
      const status = `${repository.shown} is on ${branch}, ${commit ? `at ${short(commit)}` : 'with no commit'}.`;
      const switched = when !== 'commit' && branch !== before.branch;
      const moved = when !== 'branch' && commit !== before.commit;
      if (!switched && !moved) return { state, status };
      const change = switched ? `went from ${before.branch} to ${branch}` : `has a new HEAD on ${branch}`;
      const lines = commit ? await commitLines(repository, ['-1', commit, '--']) : [];
      return { state, status, events: [fired([`${repository.shown} ${change}.`, ...lines].join('\n'))] };
    },
  }),
});
