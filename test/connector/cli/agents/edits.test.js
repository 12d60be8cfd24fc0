import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, it } from 'vitest';
import { commandFor } from '../../../../connector/cli/agents/additions.ts';
import { editsFor } from '../../../../connector/cli/agents/edits.ts';
import { rewrite } from '../../../../connector/cli/agents/settings-file.ts';
import { Homeport } from '../../../support/homeport.js';

const pc = new Homeport();
const installation = { node: '/bin/node', bin: '/opt/dist/homeport.js', stateFolder: '/home/a/.homeport' };
const places = { hooks: `${pc.home}/hooks.json`, servers: `${pc.home}/config.toml` };
const [, settings] = editsFor('claude', places, installation, true);
const [config, codexHooks] = editsFor('codex', places, installation, false);
const own = { matcher: 'Bash', hooks: [{ type: 'command', command: 'lint' }] };

function roundTrip(edit, text, meanwhile = (same) => same) {
  const before = {};
  const connected = edit.connect(text, before);
  expect(edit.connect(connected, before)).toBe(connected);
  return { connected, left: edit.disconnect(meanwhile(connected), before) };
}

it('gives back any settings byte for byte, however they were laid out', () => {
  const list = (item) => fc.constantFrom([], null, [item], [item, item]);
  const some = (fields) => fc.record(fields, { requiredKeys: [] });
  const values = some({
    model: fc.string(),
    hooks: some({ PreToolUse: list(own), Stop: list(own) }),
    permissions: some({ allow: fc.oneof(list('Read'), list('mcp__homeport__notify_user')) }),
    statusLine: fc.constant({ type: 'command', command: 'date' }),
  });
  const layout = fc.tuple(
    fc.constantFrom('', '  ', '    ', '\t'),
    fc.constantFrom('\n', '\r\n', ' \n'),
    fc.constantFrom('', '\n', '\n\n'),
  );
  fc.assert(
    fc.property(values, layout, (value, [indent, eol, ending]) => {
      const text = JSON.stringify(value, undefined, indent).replaceAll('\n', eol) + ending;
      const { connected, left } = roundTrip(settings, text);
      expect(parse(connected).hooks.PreToolUse.at(-1).hooks[0].command).toContain('homeport-hook.cjs');
      expect(left).toBe(text);
    }),
    { numRuns: 60 },
  );
});

it.each([
  undefined,
  '',
  '{\n  // Mine\n  "a": 1 // why\n}',
  '{\n  "a": [1,],\n}',
  '{ /* none */ }',
  '{\n  // none\n}\n',
  '\n',
  '{ }',
  '{\n}\n',
  '{"hooks":{"Stop":[]},"hooks":{}}',
])('gives back the settings %j', (text) => {
  expect(roundTrip(settings, text).left).toBe(text);
});

it.each([
  undefined,
  '',
  'model = "o"',
  '# mine\r\nmodel = "o" # why\r\n\r\n',
  'mcp_servers.db.command = "db"\n',
  'a = """\n[mcp_servers.homeport]\n"""\n',
])('gives back the TOML %j', (text) => {
  const { connected, left } = roundTrip(config, text);
  expect(connected).toContain('tool_timeout_sec');
  expect(left).toBe(text);
});

it('keeps what the owner changed in between, even inside our group', () => {
  const meanwhile = (text) => {
    const value = JSON.parse(text);
    value.hooks.PreToolUse[0].hooks.push(...own.hooks);
    value.permissions.allow.push('Read');
    return JSON.stringify({ ...value, statusLine: 'theirs' }, undefined, 2);
  };
  expect(JSON.parse(roundTrip(settings, '{}', meanwhile).left)).toEqual({
    hooks: { PreToolUse: [{ matcher: expect.any(String), hooks: own.hooks }] },
    permissions: { allow: ['Read'] },
    statusLine: 'theirs',
  });
});

it('follows a moved Node, and keeps what the owner added to our entries', () => {
  const moved = (agent) => editsFor(agent, places, { ...installation, node: '/new/node' }, true);
  const added = [
    [config, moved('codex')[0], 'env = { ', '# Slow disk\nstartup_timeout_sec = 60\nenv = { TZ = "UTC", '],
    [settings, moved('claude')[1], '"statusLine": {', '"statusLine": {\n    "padding": 2,'],
  ];
  for (const [edit, later, from, to] of added) {
    const before = {};
    const text = edit.connect(undefined, before).replace(from, to);
    expect(edit.connect(text, before)).toBe(text);
    expect(later.connect(text, before)).toBe(text.replaceAll('/bin/node', '/new/node'));
  }
});

it('keeps what an agent saves while the change is being worked out', () => {
  const path = pc.write('busy.toml', 'old');
  rewrite(path, ({ text }) => {
    if (text === 'old') pc.write('busy.toml', 'new');
    return `${text} and ours`;
  });
  expect(readFileSync(path, 'utf8')).toBe('new and ours');
});

it("takes out Codex's trust in our hook, and keeps a later hook trusted", () => {
  const hooks = JSON.parse(codexHooks.connect(undefined, {}));
  hooks.hooks.PreToolUse.push(own);
  pc.write('hooks.json', JSON.stringify(hooks));
  const trust = (group, hash) =>
    `\n[hooks.state."${places.hooks}:pre_tool_use:${group}:0"]\ntrusted_hash = "${hash}"\n`;
  const { left } = roundTrip(config, 'a = 1\n', (text) => text + trust(0, 'ours') + trust(1, 'theirs'));
  expect(left).toBe(`a = 1\n${trust(0, 'theirs')}`);
});

it("refuses to replace a server of the owner's own", () => {
  expect(() => config.connect('[mcp_servers.homeport]\nurl = "http://127.0.0.1/mcp"\n', {})).toThrow(
    /another mcp_servers.homeport/,
  );
});

it('writes a command for Windows that each of its shells reads', () => {
  const paths = {
    node: 'C:\\Program Files\\nodejs\\node.exe',
    bin: 'C:/npm/dist/homeport.js',
    stateFolder: 'C:\\Users\\A B\\.homeport',
  };
  expect(commandFor('hook', paths, 'win32')).toBe(
    'node "C:/npm/dist/homeport-hook.cjs" "C:/Users/A B/.homeport"',
  );
});
