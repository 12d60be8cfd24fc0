import { execFileSync } from 'node:child_process';
import {
  writeFileSync,
  linkSync,
  rmSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { BIN, Homeport } from '../support/homeport.js';

/** No agent that is installed on this machine can be found from it. */
function pcWithoutAgents() {
  const pc = new Homeport();
  Object.assign(pc.env, { PATH: pc.bin, HOMEPORT_HOME: join(pc.root, "it's $mine") });
  return pc;
}

function contents({ home }) {
  return readdirSync(home, { recursive: true })
    .sort((one, other) => one.localeCompare(other))
    .map((name) => {
      const [path, found] = [join(home, name), lstatSync(join(home, name))];
      return [
        name,
        found.mode,
        found.isSymbolicLink() ? readlinkSync(path) : found.isFile() && readFileSync(path, 'utf8'),
      ];
    });
}

it('connects both agents through their links, and disconnects them exactly', async () => {
  const pc = pcWithoutAgents();
  const settings = pc.write('dotfiles/claude.json', '\ufeff{\r\n\t"model": "opus"\r\n}\r\n', 0o640);
  pc.write('.claude.json', JSON.stringify({ primaryApiKey: 'not-for-the-screen' }));
  pc.write('.codex/config.toml', '# Mine\nmodel = "o"');
  mkdirSync(join(pc.home, '.claude'));
  symlinkSync('../dotfiles/claude.json', join(pc.home, '.claude/settings.json'));
  symlinkSync('../dotfiles/codex/hooks.json', join(pc.home, '.codex/hooks.json'));
  const before = contents(pc);

  const { stdout: dry } = await pc.cli('agents', 'connect', '--dry-run');
  expect(dry).toContain('+ [mcp_servers.homeport]');
  expect(dry).not.toContain('not-for-the-screen');
  expect(contents(pc)).toEqual(before);

  expect((await pc.cli('agents', 'connect', '--statusline')).stdout).toContain('Codex is unprotected');
  const { statusLine, hooks } = JSON.parse(readFileSync(settings, 'utf8').slice(1));
  expect(hooks.PreToolUse[0].hooks[0].timeout).toBeGreaterThan(86_400);
  expect(execFileSync('/bin/sh', ['-uc', statusLine.command], { input: '{}' }).toString()).toBe(
    'context not known yet\n',
  );

  await pc.cli('agents', 'disconnect');
  expect(contents(pc)).toEqual(before);
});

it('changes no file when one of them is broken', async () => {
  const pc = pcWithoutAgents();
  pc.write('.claude/settings.json', '{}');
  const broken = pc.write('.codex/config.toml', 'a = 1\nmodel = o\n');
  const before = contents(pc);
  const { code, stderr } = await pc.cli('agents', 'connect');
  expect([code, contents(pc)]).toEqual([1, before]);
  expect(stderr).toContain(`${broken} cannot be used: it is not valid TOML on line 2`);
});

it('disconnects one agent though the settings of the other, never connected, are broken', async () => {
  const pc = pcWithoutAgents();
  linkSync(pc.write('dotfiles.json', '{}'), join(pc.home, '.claude.json'));
  pc.write('.codex/config.toml', 'model = o\n');
  const before = contents(pc);
  await pc.cli('agents', 'connect', 'claude');
  expect(readFileSync(join(pc.home, 'dotfiles.json'), 'utf8')).toContain('homeport');
  expect([(await pc.cli('agents', 'disconnect')).code, contents(pc)]).toEqual([0, before]);
});

it('tells the owner when the connected copy of Homeport is of another version, or gone', async () => {
  const pc = pcWithoutAgents();
  await pc.cli('agents', 'connect', 'claude');
  const [old, receipt] = [join(pc.home, 'old'), join(pc.env.HOMEPORT_HOME, 'connected-claude.json')];
  pc.write('old/homeport.js', '');
  pc.write('old/homeport-hook.cjs', '// older');
  writeFileSync(receipt, readFileSync(receipt, 'utf8').replace(BIN, join(old, 'homeport.js')));
  expect((await pc.cli('doctor')).stdout).toContain('the hook of another version');
  rmSync(old, { recursive: true });
  await pc.start();
  expect((await pc.cli('notifications')).stdout).toContain('Claude Code is unprotected');
});
