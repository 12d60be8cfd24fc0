import fc from 'fast-check';
import { RE2JS } from 're2js';
import { expect, it } from 'vitest';
import { neededWords } from '../../../../connector/tools/watches/logs/needed-words.ts';

const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((parts) => parts.join(''));
const PIECES = [
  's',
  'k',
  'sk',
  'red',
  'd',
  '1',
  ' ',
  '|',
  '?',
  '*',
  '+',
  '{0}',
  '{1,2}',
  '.',
  '^',
  '$',
  '\\b',
  '\\d',
  '\\[',
  '\\]',
  '[sk]',
  '[]|]',
  '(s|1)',
  '(?:k1|)',
  '(s(k|1)?)',
];

it('never hides a match, in the log or in a placeholder', () => {
  const texts = fc.array(joined(['s', 'K', '\u017f', '\u212a', '1', ' ', '|', '[redacted]'], 5), {
    minLength: 20,
    maxLength: 20,
  });
  fc.assert(
    fc.property(joined(PIECES, 6), texts, (pattern, redacted) => {
      let compiled;
      try {
        compiled = RE2JS.compile(pattern, RE2JS.CASE_INSENSITIVE);
      } catch {
        fc.pre(false);
      }
      const words = neededWords(pattern, true);
      const hidden = redacted.filter(
        (text) => compiled.test(text) && words?.test(text.replaceAll('[redacted]', '~')) === false,
      );
      expect(hidden).toEqual([]);
    }),
    { numRuns: 400 },
  );
});

it('finds the words of usual patterns', () => {
  const patterns = ['\\b(ERROR|FATAL)\\b', 'loop=nan|Timeout \\d+', '^errors?: .+', 'a|\\d'];
  expect(patterns.map((pattern) => neededWords(pattern, false)?.source)).toEqual([
    'ERROR|FATAL',
    'loop=nan|Timeout ',
    'error',
    undefined,
  ]);
});
