/** Scripts that put no space between words, or join endings to them. Each character is indexed alone. */
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;
/** Accents, and the vowel marks of Hebrew and Arabic, which people leave out when they search. */
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\ufe00-\ufe0f\u00ad]/g;
const FILLERS = new Set(
  `a about an and are at for from i in is it me my of on one or session sessions that the this to was we were
   what when where which with`.split(/\s+/),
);
const ENDING =
  /(?<=[a-z]{3})(?:(?<=([^aeioulsz]))\1)?(?:ing|ed)$|(?<=[a-z]{4})(?:ations?|ions?|ies|es|e|y)$|(?<=[a-z]{2}[^s])s$/;
const MOST_TERMS = 16;

function foldRun(run: string): string {
  return run
    .normalize('NFKD')
    .replace(OPTIONAL_MARKS, '')
    .normalize('NFC')
    .toUpperCase()
    .toLowerCase()
    .replaceAll('ς', 'σ')
    .replace(/[^\p{L}\p{N}\p{M}]+/gu, ' ')
    .replace(UNSPACED, ' $& ');
}

/** Brings text to one spelling, in which only ASCII separates words. ASCII keeps its case. */
export function folder(): (text: string) => string {
  const known = new Map<string, string>();
  const fold = (run: string): string => {
    if (run.length > 4) return foldRun(run);
    let folded = known.get(run);
    if (folded === undefined) {
      if (known.size > 20_000) known.clear();
      known.set(run, (folded = foldRun(run)));
    }
    return folded;
  };
  return (text) => text.replace(/[^\0-\x7f]+/g, fold);
}

/** One word of a query. */
export interface Term {
  typed: string;
  /** As FTS5 takes it. It is made of letters and digits alone, so it cannot be an operator. */
  phrase: string;
  /** What any match holds, in lower case. It rules most text out sooner than a pattern does. */
  core: string;
  /** Find it in folded text: in any form, and just as it was typed. */
  pattern: RegExp;
  exact: RegExp;
}

function termOf(typed: string, fold: (text: string) => string): Term[] {
  const tokens = fold(typed)
    .toLowerCase()
    .match(/[a-z0-9\x80-\uffff]+/g);
  if (!tokens) return [];
  const word = tokens.join(' ');
  const stem = tokens.length === 1 ? word.replace(ENDING, '') : word;
  // The beginning of a short word would match half the dictionary.
  const isOpen = (tokens.at(-1)?.length ?? 0) >= 4 && /\D$/.test(word);
  const letter = 'a-z0-9\\x80-\\uffff';
  const source = (text: string): string => `(?<![${letter}])${text.replaceAll(' ', `[^${letter}]+`)}`;
  const exact = new RegExp(`${source(word)}(?![${letter}])`, 'i');
  const [core = ''] = (isOpen ? stem : word).split(' ');
  return [
    isOpen
      ? { typed, core, phrase: `"${stem}"*`, pattern: new RegExp(source(stem), 'i'), exact }
      : { typed, core, phrase: `"${word}"`, pattern: exact, exact },
  ];
}

function wordsOf(typed: string): string[] {
  if (typed.search(UNSPACED) < 0) return [typed];
  const segments = [...new Intl.Segmenter(undefined, { granularity: 'word' }).segment(typed)];
  const words = segments.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
  // Japanese particles say nothing about the subject.
  const telling = words.filter((word) => !/^\p{sc=Hiragana}$/u.test(word));
  return telling.length > 0 ? telling : words;
}

/** The words of a query. Quotes keep several together. */
export function termsOf(query: string, fold: (text: string) => string): Term[] {
  const typed = [...query.matchAll(/["“]([^"“”]+)["”]|[^\s,]+/g)].flatMap(([word, quoted]) =>
    quoted ? [quoted] : wordsOf(word),
  );
  const telling = typed.filter((word) => !FILLERS.has(word.toLowerCase()));
  const terms = (telling.length > 0 ? telling : typed).flatMap((word) => termOf(word, fold));
  return [...new Map(terms.map((term) => [term.phrase, term])).values()].slice(0, MOST_TERMS);
}
