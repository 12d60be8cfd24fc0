// Good input, damaged: it gets further into a parser than noise does.
import fc from 'fast-check';

// oxfmt-ignore
export const ODD_NUMBERS = [
  0, 1, -1, 2, 0.5, -0.5, 1e-320, 255, 65_536, 2 ** 31 - 1, 2 ** 31, 2 ** 32, 8.64e15 + 1,
  Number.MAX_SAFE_INTEGER, -Number.MAX_SAFE_INTEGER, 1e21, 1e308, -1e308,
];
const NUMERALS = [...ODD_NUMBERS.map(String), 'NaN', 'inf', '-inf', '1e999', '1,5', '9'.repeat(400), '٣', ''];
// oxfmt-ignore
const ODD_TEXT = [
  ...Array.from('\0\b\t\n\r\x7f\x85\x9b\u00a0\u0301\u200b\u2028\u202e\ufeff\ufffd"\'`\\/|&;:=,.-+*?^$#%@!~<>()[]{} İßﬃ中😀'),
  '\ud800', '\udc00', '\r\n', '\x1b[', '\x1b[31m', '\x1b]0;', '..', '../', '--', '$(', '${', '$((', '<<', '$&', '%s', '%00',
  '__proto__', 'constructor', 'toString', 'null', '[redacted]',
];

const place = fc.nat(9999);
const edit = (inserts) =>
  fc.oneof(
    fc.constantFrom(...ODD_TEXT).map((text) => () => text),
    fc.constantFrom(...inserts).map((text) => (part) => text + part),
    fc.constant(() => ''),
    fc.constantFrom(2, 3, 40, 700).map((times) => (part) => part.repeat(times)),
    fc.tuple(fc.constantFrom(...ODD_TEXT), fc.constantFrom(2, 50, 3000)).map(
      ([text, times]) =>
        (part) =>
          text.repeat(times) + part,
    ),
  );

function atAPlace(inserts) {
  return fc.tuple(place, fc.nat(12), edit(inserts)).map(([where, length, change]) => (text) => {
    const at = Math.floor((where / 9999) * text.length);
    return text.slice(0, at) + change(text.slice(at, at + length)) + text.slice(at + length);
  });
}

/** Puts an odd number in place of every first, second or later one, so that a whole column can go wrong. */
const inItsNumbers = fc
  .tuple(fc.integer({ min: 1, max: 9 }), fc.nat(8), fc.constantFrom(...NUMERALS))
  .map(([every, from, numeral]) => (text) => {
    let seen = from;
    return text.replace(/\d+(?:\.\d+)?/g, (number) => (seen++ % every === 0 ? numeral : number));
  });
const cutShort = place.map((where) => (text) => text.slice(0, (where / 9999) * text.length));

/** One of the samples after up to four edits. `inserts` are words that mean something to the parser. */
export function damaged(samples, inserts = samples) {
  const change = fc.oneof(
    { weight: 6, arbitrary: atAPlace(inserts) },
    { weight: 2, arbitrary: inItsNumbers },
    cutShort,
  );
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(change, { maxLength: 4 }))
    .map(([sample, changes]) => changes.reduce((text, next) => next(text).slice(0, 200_000), sample));
}

export const oddText = fc.oneof(fc.constantFrom('', ...ODD_TEXT), damaged(['word', 'two words', '12']));
export const oddValue = fc.oneof(
  oddText,
  fc.constantFrom(...ODD_NUMBERS),
  fc.constantFrom(null, true, false, [], {}, [null], [[]], { toString: 1, valueOf: 1 }, { length: 1e9 }),
  fc.jsonValue({ maxDepth: 2 }),
);

const isNested = (value) => typeof value === 'object' && value !== null;

function* slotsOf(value) {
  for (const key of Object.keys(value)) {
    yield [value, key];
    if (isNested(value[key])) yield* slotsOf(value[key]);
  }
}

/** One of the samples with other values, or none, in some of its fields. Most keep their type. */
export function damagedJson(samples, most = 4) {
  const change = fc.tuple(place, fc.nat(3), oddValue, oddText, fc.constantFrom(...ODD_NUMBERS));
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(change, { minLength: 1, maxLength: most }))
    .map(([sample, changes]) => {
      const copy = structuredClone(sample);
      for (const [where, how, any, string, number] of changes) {
        const slots = [...slotsOf(copy)];
        const [holder, key] = slots[where % slots.length] ?? [copy, 'more'];
        const alike = { string, number }[typeof holder[key]] ?? any;
        holder[key] = structuredClone([undefined, any, alike, alike][how]);
      }
      return copy;
    });
}

/** One of the samples with some bytes changed, and perhaps its end cut off. */
export function damagedBytes(samples) {
  const changes = fc.array(fc.tuple(place, fc.constantFrom(0, 1, 0x7f, 0x80, 0xff)), { maxLength: 6 });
  return fc
    .tuple(fc.constantFrom(...samples), changes, fc.option(place, { freq: 2 }))
    .map(([sample, bytes, end]) => {
      const copy = Buffer.from(sample);
      for (const [where, byte] of bytes) copy[where % copy.length] = byte;
      return copy.subarray(0, end === null ? undefined : end % copy.length);
    });
}
