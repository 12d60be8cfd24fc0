import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, type Node } from 'jsonc-parser';
import { Refusal } from '../../../policy/refusal.ts';
import { JsonText } from './json-text.ts';

/** What stood at a place before Homeport wrote there: its text, or null for nothing. */
export type Before = Record<string, string | null>;

/** One thing of Homeport's in a JSON settings file. */
export interface Entry {
  path: readonly string[];
  /** `item` goes into the list at `path`. A `setting` gives way to Homeport's for a time; a `name` does not. */
  kind: 'item' | 'setting' | 'name';
  value: unknown;
  /** Tells Homeport's own, of any version, by its text. */
  mark: RegExp;
}

const placeOf = (path: readonly string[]): string => `/${path.join('/')}`;
const isBare = (source: string): boolean => /^(?:[[{]\s*[\]}]|null)$/.test(source);
const plain = (node: Node): unknown => structuredClone<unknown>(getNodeValue(node));

/** Homeport's nodes at an entry's place. A hook that the owner put into one of their own groups is found too. */
export function ownNodes(json: JsonText, { path, kind, mark }: Entry): Node[] {
  const node = json.at(path);
  const isOwn = (one: Node): boolean => mark.test(JSON.stringify(plain(one)));
  if (kind !== 'item') return node && isOwn(node) ? [node] : [];
  return (node?.type === 'array' ? (node.children ?? []) : []).filter(isOwn).flatMap((item) => {
    const hooks =
      item.children?.find((pair) => pair.children?.[0]?.value === 'hooks')?.children?.[1]?.children ?? [];
    return hooks.every(isOwn) ? [item] : hooks.filter(isOwn);
  });
}

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Homeport's value, with the keys that the owner has added to the one in place. */
function merged(found: unknown, value: unknown): unknown {
  if (!isTable(found) || !isTable(value)) return value;
  return {
    ...found,
    ...Object.fromEntries(Object.entries(value).map(([key, own]) => [key, merged(found[key], own)])),
  };
}

export const holdsEntry = (json: JsonText, entry: Entry): boolean =>
  ownNodes(json, entry)
    .map(plain)
    .some((found) => isDeepStrictEqual(found, merged(found, entry.value)));

/** Makes the object or list at `path`, noting what was there. */
function withContainer(given: JsonText, path: readonly string[], empty: object, before: Before): JsonText {
  const json = path.length > 0 ? withContainer(given, path.slice(0, -1), {}, before) : given;
  const [node, parent] = [json.at(path), json.at(path.slice(0, -1)) ?? json.root];
  if ((!node || isBare(json.source(node))) && !(placeOf(path) in before))
    before[placeOf(path)] = node ? json.source(node) : null;
  if (!node) return json.withAdded(parent, empty, path.at(-1));
  if (node.type === 'null') return json.withValue(node, empty);
  if (node.type === (Array.isArray(empty) ? 'array' : 'object')) return json;
  throw new Refusal(`its ${path.join('.')} is not ${Array.isArray(empty) ? 'a list' : 'an object'}`);
}

export function withEntry(given: JsonText, entry: Entry, before: Before): JsonText {
  const { path, kind, value } = entry;
  if (holdsEntry(given, entry)) return given;
  const [own] = ownNodes(given, entry);
  // In place, because Codex knows the hooks that it trusts by their positions.
  if (own && (kind !== 'item' || own.parent === given.at(path)))
    return given.withValue(own, merged(plain(own), value));
  if (own) return withEntry(given.without(own), entry, before);
  const within = kind === 'item' ? path : path.slice(0, -1);
  const json = withContainer(given, within, kind === 'item' ? [] : {}, before);
  const other = kind === 'item' ? undefined : json.at(path);
  if (!other)
    return json.withAdded(json.at(within) ?? json.root, value, kind === 'item' ? undefined : path.at(-1));
  if (kind === 'name') throw new Refusal(`it has another ${path.join('.')}, which you can rename or remove`);
  before[placeOf(path)] = json.source(other);
  return json.withValue(other, value);
}

function restored(json: JsonText, node: Node, was: string | null | undefined): JsonText {
  return typeof was === 'string' ? json.withSource(node, was) : json.without(node);
}

export function withoutEntry(given: JsonText, entry: Entry, before: Before): JsonText {
  const { path, kind } = entry;
  let json = given;
  for (let own; (own = ownNodes(json, entry)[0]);)
    json = restored(json, own, kind === 'item' ? null : before[placeOf(path)]);
  for (let depth = kind === 'item' ? path.length : path.length - 1; depth >= 0; depth--) {
    const [node, was] = [json.at(path.slice(0, depth)), before[placeOf(path.slice(0, depth))]];
    if (node && was !== undefined && isBare(json.source(node))) json = restored(json, node, was);
  }
  return json;
}
