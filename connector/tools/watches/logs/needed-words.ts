import { PLACEHOLDER } from '../../../../policy/redaction.ts';

/** An escape, a class, a repeat, a group's opening, or any other character. */
const TOKEN = /\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\{[\d,]*\}|\(\?:|./gsu;
/** Syntax that is not worth following: quoting, escapes of several characters, flags, names and nested brackets. */
const UNUSUAL = /\\[QxpP\d]|\(\?[^:]|\[:/;
const PLAIN = /^[\w :=/-]$/;
const MAY_VANISH = /^[?*{]/;

type Words = string[] | undefined;

const shortest = (words: Words): number => (words ? Math.min(...words.map(({ length }) => length)) : 0);

/** Takes tokens up to the end of the group. Each of its branches must need some word. */
function ofGroup(tokens: string[]): Words {
  const branches: Words[] = [];
  let [best, run]: [Words, string] = [undefined, ''];
  const offer = (words: Words): void => {
    // Such a word could stand in the redacted text without standing in the log.
    const isSafe = words?.every((word) => !PLACEHOLDER.includes(word.toLowerCase()));
    if (isSafe && shortest(words) > shortest(best)) best = words;
  };
  for (;;) {
    const token = tokens.shift() ?? ')';
    const inner = token.startsWith('(') ? ofGroup(tokens) : undefined;
    const isNeeded = !MAY_VANISH.test(tokens[0] ?? '');
    if (PLAIN.test(token) && isNeeded) {
      run += token;
      continue;
    }
    offer([run]);
    run = '';
    if (isNeeded) offer(inner);
    if (token !== '|' && token !== ')') continue;
    branches.push(best);
    best = undefined;
    if (token === ')')
      return branches.includes(undefined) ? undefined : branches.flatMap((words) => words ?? []);
  }
}

/**
 * Finds something in any text in which a valid pattern would match after redaction. Text in which it
 * finds nothing need not be redacted, which is most of the work. Undefined if no such words are known.
 */
export function neededWords(pattern: string, ignoresCase: boolean): RegExp | undefined {
  const words = UNUSUAL.test(pattern) ? undefined : ofGroup(pattern.match(TOKEN) ?? []);
  if (!ignoresCase) return words && new RegExp(words.join('|'));
  // RE2 takes the long s and the Kelvin sign for letters of ours.
  return words && new RegExp(words.join('|').replace(/s/gi, '[s\u017f]').replace(/k/gi, '[k\u212a]'), 'i');
}
