import { join } from 'node:path';
import { count, number } from '../../../calls/phrases.ts';
import type { Result } from '../../../calls/result.ts';
import type { CallContext } from '../../../calls/tool.ts';
import { visible } from '../../../system/terminal-text.ts';
import type { Spent, UsageQuery } from '../index/protocol.ts';
import type { UsageData, UsageRow } from './data.ts';
import { periodOf } from './period.ts';
import { limitLine, planLimits } from './plan-limits.ts';
import { Prices, PRICES_FILE } from './prices.ts';
import { foldersOf, footer, nameOf, notesOf, shownFolder, tokens, type ReadingParts } from './rows.ts';

const KINDS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;
const MOST_ROWS = { day: 31, project: 15, model: 15, session: 10 };

interface Wanted {
  period?: string;
  by: UsageQuery['by'];
  project?: string;
  id?: string;
  offset: number;
}

/** `priced` is how many of its tokens its cost covers. */
type Sum = UsageRow & { priced: number };

const noSum = (label: string): Sum => ({
  label,
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  cost: 0,
  priced: 0,
});

const allOf = (row: Pick<UsageRow, (typeof KINDS)[number]>): number =>
  KINDS.reduce((sum, kind) => sum + row[kind], 0);

function add(sum: Sum, spent: Spent, cost: number | undefined): void {
  for (const kind of KINDS) sum[kind] += spent[kind];
  sum.cost += cost ?? 0;
  sum.priced += cost === undefined ? 0 : allOf(spent);
}

function costOf(sum: Sum): string {
  if (sum.priced === 0) return 'cost unknown';
  const amount = sum.cost < 100 ? sum.cost.toFixed(2) : number(sum.cost);
  if (sum.priced < allOf(sum)) return `more than $${amount}`;
  return sum.cost > 0 && sum.cost < 0.005 ? 'under $0.01' : `about $${amount}`;
}

export async function describeUsage(
  parts: ReadingParts,
  wanted: Wanted,
  { guard }: CallContext,
): Promise<Result> {
  const { sessions, stateFolder } = parts;
  const { by, project, offset } = wanted;
  const { words, ...period } = periodOf(wanted.period ?? (wanted.id ? 'all' : 'month'));
  const prices = new Prices(stateFolder);
  const session = wanted.id ? await sessions.find(wanted.id, guard) : undefined;
  const list = await sessions.list(guard);
  const folders = foldersOf(sessions, list, project, guard);
  const query = { ...period, by, id: session?.id, folders: new Set(folders.keys()) };
  const { spent, limits: codexLimits } = await sessions.index.ask('usage', query);

  const [total, aside] = [noSum('total'), noSum('aside')];
  const sums = new Map<string, Sum>();
  const unpriced = new Set<string>();
  const shown = new Map(
    by === 'project' ? [...folders].map(([cwd, folder]) => [cwd, shownFolder(folder)]) : [],
  );
  for (const one of spent.filter((some) => allOf(some) > 0)) {
    const cost = prices.costOf(one);
    add(one.aside ? aside : total, one, cost);
    if (one.aside) continue;
    const label = shown.get(one.group) ?? one.group;
    const sum = sums.get(label) ?? noSum(label);
    sums.set(label, sum);
    add(sum, one, cost);
    if (cost === undefined) unpriced.add(one.model);
  }
  const rows = [...sums.values()].sort((a, b) =>
    by === 'day' ? b.label.localeCompare(a.label) : b.cost - a.cost || allOf(b) - allOf(a),
  );
  const lines = rows.slice(offset, offset + MOST_ROWS[by]).map((row) => {
    const named = by === 'session' ? list.sessions.find(({ id }) => id === row.label) : undefined;
    const figures = `${tokens(allOf(row))} tokens (${tokens(row.output)} output), ${costOf(row)}`;
    return named ? `${nameOf(named)}: ${figures}. id ${named.id}` : `${visible(row.label)}: ${figures}`;
  });

  const limits = planLimits(stateFolder, codexLimits);
  const notes = notesOf(list);
  const file = guard.show(join(stateFolder, PRICES_FILE));
  if (unpriced.size > 0)
    notes.unshift(
      `No price for ${visible([...unpriced].slice(0, 5).join(', '))}. The owner can add it to ${file}`,
    );
  if (allOf(aside) > 0)
    notes.unshift(
      `Besides that, compaction and advisors took ${count(allOf(aside), 'token')}, ${costOf(aside)}`,
    );
  const subject = (session ? ` by ${nameOf(session)}` : '') + (project ? ` in ${visible(project)}` : '');
  const answer =
    allOf(total) > 0
      ? [
          `${count(allOf(total), 'token')} ${words}${subject}, ${costOf(total)} at API prices.`,
          `input ${number(total.input)}, output ${number(total.output)}, cache write ${number(total.cacheWrite)}, cache read ${number(total.cacheRead)}`,
        ]
      : [
          list.problems.length > 0
            ? `No tokens could be counted ${words}${subject}, but some transcripts are not understood.`
            : `No tokens were used ${words}${subject}${list.outside.length > 0 && !subject ? ' in the shared folders' : ''}.`,
        ];
  const plain = ({ label, input, output, cacheRead, cacheWrite, cost }: Sum): UsageRow => ({
    label,
    input,
    output,
    cacheRead,
    cacheWrite,
    cost,
  });
  return {
    text: [...answer, ...limits.map(limitLine)].join('\n'),
    listing: {
      lines,
      footer: (fit) =>
        footer(
          offset + fit < rows.length &&
            `${number(rows.length - offset - fit)} more. Go on with offset: ${offset + fit}`,
          ...notes,
        ),
    },
    data: {
      total: plain(total),
      rows: rows.map(plain),
      limits,
      unpriced: [...unpriced],
      notes,
    } satisfies UsageData,
  };
}
