import type { Node } from 'jsonc-parser';
import { ownNodes, type Entry } from './json-entries.ts';
import { JsonText } from './json-text.ts';
import { destination, SettingsFile } from './settings-file.ts';
import type { TomlText } from './toml-text.ts';

const STATE = ['hooks', 'state'];
/** Codex files the owner's trust under `FILE:EVENT:GROUP:HOOK`, the last two being positions. */
const KEY = /^(.+):([a-z_]+):(\d+):(\d+)$/;

const position = (node: Node | undefined): number => (node && node.parent?.children?.indexOf(node)) ?? -1;

/** Where Homeport's hook stands for an event. Without `hook`, the whole group is Homeport's. */
interface Spot {
  event: string;
  group: number;
  hook?: number;
}

function spotsIn(hooksFile: string, entries: readonly Entry[]): Spot[] {
  const json = new JsonText(new SettingsFile(hooksFile).text?.trim() || '{}');
  return entries.flatMap((entry) => {
    const event = (entry.path.at(-1) ?? '').replace(/\B[A-Z]/g, '_$&').toLowerCase();
    return ownNodes(json, entry).map((node) =>
      node.parent === json.at(entry.path)
        ? { event, group: position(node) }
        : { event, group: position(node.parent?.parent?.parent), hook: position(node) },
    );
  });
}

/** A key once Homeport's hooks are gone: undefined for one of theirs, and moved up for one that follows. */
function keyAfter(key: string, hooksFile: string, spots: readonly Spot[]): string | undefined {
  const [, file = '', event, ...numbers] = KEY.exec(key) ?? [];
  if (!file || destination(file) !== destination(hooksFile)) return key;
  const [group = 0, hook = 0] = numbers.map(Number);
  const own = spots.filter((spot) => spot.event === event);
  if (own.some((spot) => spot.group === group && (spot.hook ?? hook) === hook)) return undefined;
  const groups = own.filter((spot) => spot.hook === undefined && spot.group < group).length;
  const hooks = own.filter((spot) => spot.group === group && (spot.hook ?? hook) < hook).length;
  return `${file}:${event}:${group - groups}:${hook - hooks}`;
}

/** Takes out the trust in Homeport's hooks, and keeps the owner's other hooks trusted. */
export function withoutTrust(given: TomlText, hooksFile: string, entries: readonly Entry[]): TomlText {
  const records = (toml: TomlText): ReturnType<TomlText['tables']> =>
    toml.tables(STATE).filter(({ resolvedKey }) => resolvedKey.length === 3);
  if (records(given).length === 0) return given;
  const spots = spotsIn(hooksFile, entries);
  const after = (key: unknown): string | undefined => keyAfter(String(key), hooksFile, spots);
  const own = records(given).filter(({ resolvedKey }) => after(resolvedKey[2]) === undefined);
  const kept = given.without(own);
  const toml = kept.renamed(records(kept), (name) => after(name) ?? name);
  const left = toml.tables(STATE);
  return own.length > 0 && left.length === 1 && left[0]?.body.length === 0 ? toml.without(left) : toml;
}
