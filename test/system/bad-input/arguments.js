// Arguments for any tool, made from its schema: mostly of the right type, so that they reach the handler.
import fc from 'fast-check';
import * as z from 'zod';
import { damaged, ODD_NUMBERS, oddText, oddValue } from './damage.js';
import { PATHS, PATTERNS, SAFE_COMMANDS } from './samples.js';

/** Good values by the argument's name. Any other argument gets odd text. */
const SAMPLES = [
  [/path|cwd|project/i, PATHS],
  [/^(?:pattern|glob|filter|query)$/, PATTERNS],
  [/^command$/, SAFE_COMMANDS],
  [
    /^(?:ref|commit)$/,
    ['HEAD', 'HEAD~1', 'main..discounts', 'main...HEAD^', '@{1}', 'HEAD:README.md', '--all'],
  ],
  [
    /^encoding$/,
    ['utf-8', 'utf-16le', 'utf-16be', 'windows-1252', 'shift_jis', 'iso-2022-jp', 'replacement'],
  ],
  [/^cron$/, ['0 9 * * 1-5', '*/5 * * * * *', '0 0 30 2 *', '@daily', '0 0 L * 5#2', '2030-01-01T00:00:00']],
  [/^(?:period|since|until)$/, ['today', '7d', 'month', 'all', '2026-12-30', '2026-12', '1h']],
  [/^when$/, ['changes', 'appears', 'disappears', 'stale', 'starts', 'stops', 'hot', 'idle']],
  [/^keys$/, ['ctrl+shift+t', 'enter', 'ctrl++']],
  [/^(?:name|alias)$/, ['node', 'nginx.service', 'my job']],
];

const mostly = (usual, ...others) => fc.oneof({ weight: 6 * others.length, arbitrary: usual }, ...others);

function numbers({ type, minimum = -Infinity, maximum = Infinity }) {
  const all = [...ODD_NUMBERS, 3, 10, 1000, minimum, maximum].filter(Number.isFinite);
  const fits = (one) => one >= minimum && one <= maximum && (type === 'number' || Number.isInteger(one));
  return mostly(fc.constantFrom(...all.filter(fits)), fc.constantFrom(...all.map((one) => one + 1)));
}

function strings(name, known) {
  const samples = [...known, ...SAMPLES].find(([names]) => names.test(name))?.[1];
  return samples ? fc.oneof(fc.constantFrom(...samples), damaged(samples)) : oddText;
}

function fields({ properties = {}, required = [] }, known) {
  const names = Object.keys(properties);
  // About two of the optional ones, since many exclude each other.
  const given = { weight: 2, arbitrary: fc.constant(true) };
  const isGiven = fc.oneof(given, { weight: Math.max(2, names.length - 2), arbitrary: fc.constant(false) });
  const field = (name) =>
    fc
      .tuple(required.includes(name) ? fc.constant(true) : isGiven, values(properties[name], name, known))
      .map(([isThere, value]) => (isThere ? [[name, value]] : []));
  return fc.tuple(...names.map(field)).map((entries) => Object.fromEntries(entries.flat()));
}

function fitting(schema, name, known) {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return fc.oneof(...choices.map((choice) => fitting(choice, name, known)));
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema.type === 'string') return strings(name, known);
  if (schema.type === 'integer' || schema.type === 'number') return numbers(schema);
  if (schema.type === 'boolean') return fc.boolean();
  if (schema.type === 'array') return fc.array(values(schema.items ?? {}, name, known), { maxLength: 4 });
  if (schema.properties) return fields(schema, known);
  if (schema.type === 'object')
    return fc.dictionary(fc.constantFrom('command', 'questions', 'action', 'file_path'), oddValue);
  return oddValue;
}

const values = (schema, name, known) =>
  fc.oneof({ weight: 14, arbitrary: fitting(schema, name, known) }, oddValue);

/** `known` adds samples, such as the ids that exist. */
export function argumentsOf(schema, known = []) {
  const usual = fields(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }), known);
  const withAStranger = fc
    .tuple(usual, oddText, oddValue)
    .map(([args, name, value]) => ({ ...args, [name]: value }));
  return fc.oneof({ weight: 20, arbitrary: usual }, withAStranger);
}
