import type { RE2JS } from 're2js';
import { cleaned } from '../../commands/safe/view.ts';
import { signReader } from '../jobs/signs.ts';
import type { Signs } from '../jobs/verdict.ts';
import type { ProfileName } from '../jobs/profiles.ts';
import { compile, Matches, type Match } from './matches.ts';
import { readStretch, type Progress, type Stretch } from './stretch.ts';

/** What the scanner's thread can be asked, and what it answers. */
export interface Tasks {
  text: { given: { text: string; pattern: string }; found: Match[] };
  log: { given: { stretch: Stretch; pattern: string }; found: Progress & { matches: Match[] } };
  job: {
    given: { stretch: Stretch; profile: ProfileName; signs: Signs };
    found: Progress & { signs: Signs };
  };
}

export type Work = { [Name in keyof Tasks]: (given: Tasks[Name]['given']) => Promise<Tasks[Name]['found']> };

const MOST_PATTERNS = 20;

export function work(): Work {
  // A pattern grows quicker with use, as it builds its automaton.
  const patterns = new Map<string, RE2JS>();
  const matchesOf = (pattern: string): Matches => {
    const compiled = patterns.get(pattern) ?? compile(pattern);
    if (patterns.size > MOST_PATTERNS) patterns.clear();
    patterns.set(pattern, compiled);
    return new Matches(compiled);
  };
  return {
    async text({ text, pattern }) {
      const matches = matchesOf(pattern);
      matches.read(cleaned(text).replaceAll('\r', '\n'));
      return matches.all;
    },
    async log({ stretch, pattern }) {
      const matches = matchesOf(pattern);
      return { ...(await readStretch(stretch, matches)), matches: matches.all };
    },
    async job({ stretch, profile, signs }) {
      return { ...(await readStretch(stretch, signReader(signs, profile))), signs };
    },
  };
}
