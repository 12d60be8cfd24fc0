import { Refusal } from '../../../policy/refusal.ts';
import type { Agent } from '../../tools/agents/session.ts';
import {
  allowEntries,
  claudeServerEntry,
  codexServerTable,
  hookEntries,
  SERVER_MARK,
  statusLineEntry,
  type Installation,
} from './additions.ts';
import { withoutTrust } from './codex-trust.ts';
import { holdsEntry, ownNodes, withEntry, withoutEntry, type Before, type Entry } from './json-entries.ts';
import { JsonText } from './json-text.ts';
import { TomlText } from './toml-text.ts';

/** Where an agent keeps its hooks, and its MCP servers. */
export interface Places {
  hooks: string;
  servers: string;
}

/** How one file gets Homeport's part, and loses it. Undefined stands for no file. */
export interface Edit {
  path: string;
  adds: string;
  connect(text: string | undefined, before: Before): string;
  disconnect(text: string | undefined, before: Before): string | undefined;
}

const WHOLE = 'file';
const SERVER = ['mcp_servers', 'homeport'];
const SERVER_KEYS = [['command'], ['args'], ['env', 'HOMEPORT_HOME'], ['tool_timeout_sec']];

/** `optional` entries are kept up to date where they are, and not added. */
function jsonEdit(path: string, adds: string, entries: Entry[], optional: Entry[] = []): Edit {
  const isRule = (entry: Entry): boolean => typeof entry.value === 'string';
  return {
    path,
    adds,
    connect(text, before) {
      const isFirst = !('connected' in before);
      if (!text?.trim()) before[WHOLE] = text ?? null;
      const json = new JsonText(text?.trim() ? text : '{}\n');
      // A rule that the owner already had is theirs, though it looks like ours.
      for (const entry of isFirst ? entries.filter(isRule) : [])
        if (holdsEntry(json, entry)) before[String(entry.value)] = '';
      before.connected = null;
      const present = optional.filter((entry) => ownNodes(json, entry).length > 0);
      return [...entries, ...present].reduce((done, entry) => withEntry(done, entry, before), json).text;
    },
    disconnect(text, before) {
      if (!text?.trim()) return text;
      const own = [...entries, ...optional].filter(
        (entry) => !isRule(entry) || !(String(entry.value) in before),
      );
      const left = own.reduce((done, entry) => withoutEntry(done, entry, before), new JsonText(text)).text;
      return WHOLE in before && left.trim() === '{}' ? (before[WHOLE] ?? undefined) : left;
    },
  };
}

function codexServerEdit({ servers, hooks }: Places, installation: Installation): Edit {
  const isOwn = (toml: TomlText): boolean => SERVER_MARK.test(JSON.stringify(toml.at(SERVER) ?? ''));
  const table = codexServerTable(installation);
  return {
    path: servers,
    adds: 'the MCP server',
    connect(text, before) {
      if (text === undefined) before[WHOLE] = null;
      const toml = new TomlText(text ?? '');
      if (toml.at(SERVER) !== undefined && !isOwn(toml))
        throw new Refusal('it has another mcp_servers.homeport, which you can rename or remove');
      // In place, so that the owner's own keys and comments in the table stay.
      const wanted = new TomlText(table.join('\n'));
      const updated = SERVER_KEYS.reduce<TomlText | undefined>(
        (done, key) => done?.withValueOf(wanted, [...SERVER, ...key]),
        toml,
      );
      if (updated) return updated.text;
      if (toml.isInline('mcp_servers'))
        throw new Refusal(
          'its mcp_servers is an inline table, where each server needs a [mcp_servers.NAME] table',
        );
      // What the owner set for single tools stays.
      const old = toml.tables(SERVER).filter(({ resolvedKey }) => resolvedKey[2] !== 'tools');
      return toml.without(old).withTable(table).text;
    },
    disconnect(text, before) {
      if (text === undefined) return undefined;
      const toml = withoutTrust(new TomlText(text), hooks, hookEntries('codex', installation));
      const left = isOwn(toml) ? toml.without(toml.tables(SERVER)).text : toml.text;
      return WHOLE in before && left.trim() === '' ? undefined : left;
    },
  };
}

/** The servers' file comes first: Codex's trust, which is kept there, is found by the hooks still in place. */
export function editsFor(
  agent: Agent,
  places: Places,
  installation: Installation,
  statusLine: boolean,
): Edit[] {
  const hooks = hookEntries(agent, installation);
  if (agent === 'codex')
    return [codexServerEdit(places, installation), jsonEdit(places.hooks, 'the hook', hooks)];
  const [entries, line] = [[...hooks, ...allowEntries()], [statusLineEntry(installation)]];
  return [
    jsonEdit(places.servers, 'the MCP server', [claudeServerEntry(installation)]),
    statusLine
      ? jsonEdit(places.hooks, "the hook, the status line and leave to use Homeport's tools", [
          ...entries,
          ...line,
        ])
      : jsonEdit(places.hooks, "the hook and leave to use Homeport's tools", entries, line),
  ];
}
