import { clip } from '../../../../policy/redaction.ts';
import type { Entry } from '../session.ts';
import type { Family } from './catalog.ts';
import { transcriptOf, type Chunks } from './chunks.ts';
import type { Found, Search } from './protocol.ts';
import { termsOf, type Term } from './words.ts';

const LINE_WIDTH = 200;
const ROLE_WEIGHTS = { user: 1, peer: 1, assistant: 0.9, note: 0.6, tool: 0.6 };
const MONTH_MS = 30 * 86_400_000;

interface Candidate {
  family: Family;
  /** A bit for each term that is in its messages, its title or alias, and its project's name. */
  inText: number;
  inTitle: number;
  inProject: number;
  /** The chunk with the most telling terms, and their weight. */
  chunk?: number;
  together: number;
  chunks: number;
  score: number;
}

const termsIn = ({ inText, inTitle, inProject }: Candidate): number => inText | inTitle | inProject;

/** A bit for each term in text that is folded and in lower case. */
function maskOf(terms: readonly Term[], words: string): number {
  let [mask, bit] = [0, 1];
  for (const { core, pattern } of terms) {
    if (words.includes(core) && pattern.test(words)) mask |= bit;
    bit *= 2;
  }
  return mask;
}

/** The part of a long line in which the most terms stand. */
function excerpt(line: string, weigh: (text: string) => number): string {
  let best = { start: 0, weight: -1 };
  for (let start = 0; start === 0 || start + LINE_WIDTH / 2 < line.length; start += LINE_WIDTH / 2) {
    const weight = weigh(line.slice(start, start + LINE_WIDTH - 2));
    if (weight > best.weight) best = { start, weight };
  }
  const rest = line.slice(best.start, best.start + 2 * LINE_WIDTH).replace(/^[\udc00-\udfff]/, '');
  return clip(`${best.start > 0 ? '…' : ''}${rest}`, LINE_WIDTH).trim();
}

function best<T>(items: readonly T[], weigh: (item: T) => number): { item?: T; weight: number } {
  let found: { item?: T; weight: number } = { weight: 0 };
  for (const item of items) {
    const weight = weigh(item);
    if (weight > found.weight) found = { item, weight };
  }
  return found;
}

/** The searchable sessions, and each by its transcripts. Others take no part, not even in a word's weight. */
function candidatesOf(
  families: Iterable<Family>,
  { folders, aliases }: Search,
  mask: (text: string) => number,
  fold: Chunks['fold'],
): [Candidate[], (Candidate | undefined)[]] {
  const projects = new Map([...folders].map(([cwd, name]) => [cwd, mask(fold(name))]));
  const all: Candidate[] = [];
  const byTranscript: Candidate[] = [];
  for (const family of families) {
    const { id, cwd, title, branch = '' } = family.session;
    const inProject = projects.get(cwd);
    if (inProject === undefined) continue;
    family.words ??= fold(`${title} ${branch}`);
    const alias = aliases.size > 0 && aliases.get(id);
    const inTitle = mask(family.words) | (alias ? mask(fold(alias)) : 0);
    const candidate = { family, inText: 0, inTitle, inProject, together: 0, chunks: 0, score: 0 };
    all.push(candidate);
    for (const transcript of family.transcripts) byTranscript[transcript.id] = candidate;
  }
  return [all, byTranscript];
}

/**
 * Sessions with all the words come first, wherever in them each stands. Among those, rare words weigh
 * more than common ones, and words in a title or in one message more than scattered ones.
 */
export function search(families: Iterable<Family>, chunks: Chunks, wanted: Search): Found {
  const fold = (text: string): string => chunks.fold(text).toLowerCase();
  const terms = termsOf(wanted.query, fold);
  const [all, byTranscript] = candidatesOf(families, wanted, (text) => maskOf(terms, text), fold);
  const chunkWeights = new Map<number, number>();
  const weights = terms.map(({ phrase }, bit) => {
    const matching = chunks.matching(phrase).filter((chunk) => byTranscript[transcriptOf(chunk)]);
    const weight = Math.log(2 + all.length / (1 + matching.length));
    for (const chunk of matching) {
      const candidate = byTranscript[transcriptOf(chunk)];
      if (!candidate) continue;
      const together = terms.length === 1 ? weight : weight + (chunkWeights.get(chunk) ?? 0);
      if (terms.length > 1) chunkWeights.set(chunk, together);
      candidate.inText |= 1 << bit;
      candidate.chunks += 1;
      if (together < candidate.together) continue;
      candidate.chunk = chunk;
      candidate.together = together;
    }
    return weight;
  });
  const weightOf = (mask: number): number =>
    mask && weights.reduce((sum, weight, bit) => (mask & (1 << bit) ? sum + weight : sum), 0);
  const whole = weightOf(-1);
  if (terms.length > 1) {
    for (const chunk of chunks.matching(`NEAR(${terms.map(({ phrase }) => phrase).join(' ')}, 20)`)) {
      const candidate = byTranscript[transcriptOf(chunk)];
      if (candidate) Object.assign(candidate, { chunk, together: 1.5 * whole });
    }
  }

  const now = Date.now();
  const matches = all.filter((candidate) => termsIn(candidate) !== 0);
  const complete = matches.filter((candidate) => termsIn(candidate) === 2 ** terms.length - 1);
  const ranked = complete.length > 0 ? complete : matches;
  for (const one of ranked) {
    const recency = MONTH_MS / (MONTH_MS + Math.max(0, now - one.family.session.lastActivity));
    const named = 2 * weightOf(one.inTitle) + weightOf(one.inProject);
    const spread = Math.log(1 + one.chunks / terms.length);
    one.score = 4 * weightOf(termsIn(one)) + named + one.together + 0.2 * whole * (recency + spread / 2);
  }

  const weigh = (text: string): number => {
    const folded = fold(text);
    const mask = maskOf(terms, folded);
    return mask && weightOf(mask) + 0.2 * terms.filter(({ exact }) => exact.test(folded)).length;
  };
  const byScore = (a: { score: number }, b: { score: number }): number => b.score - a.score;
  // Only the leaders' messages are read. Sorting bare numbers finds them sooner than sorting all.
  const leaders = wanted.limit + 4;
  const least =
    Float64Array.from(ranked.map(({ score }) => score))
      .sort()
      .at(-leaders) ?? 0;
  const hits = ranked
    .filter(({ score }) => score >= least)
    .sort(byScore)
    .slice(0, leaders)
    .map((one) => {
      const entries: Entry[] = one.chunk === undefined ? [] : chunks.entries(one.chunk);
      const { item: entry, weight } = best(entries, ({ text, role }) => weigh(text) * ROLE_WEIGHTS[role]);
      const line = best(entry?.text.split('\n') ?? [], weigh).item ?? entry?.text.replaceAll('\n', ' ');
      const isOwn = transcriptOf(one.chunk ?? 0) === one.family.transcripts[0].id;
      return {
        score: one.score + weight,
        id: one.family.session.id,
        line: line === undefined ? '' : excerpt(line, weigh),
        role: entry?.role,
        entry: isOwn ? entry?.number : undefined,
        missing: terms.filter((_, bit) => !(termsIn(one) & (1 << bit))).map(({ typed }) => typed),
      };
    });
  return { hits: hits.sort(byScore).slice(0, wanted.limit), total: ranked.length };
}
