// The parsers that need no gateway. Commands are only classified here, never run.
import { symlinkSync } from 'node:fs';
import { join, sep } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { withoutControls } from '../../../connector/system/terminal-text.ts';
import { compile, Matches } from '../../../connector/tools/watches/logs/matches.ts';
import { dangerOf } from '../../../policy/destructive/agent-call.ts';
import { classifyCommand } from '../../../policy/destructive/classify.ts';
import { PathGuard } from '../../../policy/path-guard.ts';
import { absolutePath, comparable, folded } from '../../../policy/path-spelling.ts';
import { clip, redact } from '../../../policy/redaction.ts';
import { labelledSet } from '../../policy/destructive/labelled-set.js';
import { Homeport } from '../../support/homeport.js';
import { rounds } from '../../support/scale.js';
import { damaged, damagedJson, oddText } from './damage.js';
import { parserFaultsOf, insist, TIME_LIMIT, unlessRefused } from './fuzz.js';
import { BUILD_LOGS, leaks, PATHS, PATTERNS, SECRET, SECRET_LINES, TRAINING_LOGS } from './samples.js';

const COUNT = rounds(400, 10_000);
const LOGS = Object.values({ ...TRAINING_LOGS, ...BUILD_LOGS });

describe('a damaged path', TIME_LIMIT, () => {
  it('is refused, or leads to a shared place that is no credential', async () => {
    const pc = new Homeport();
    for (const name of ['.env', '.ssh/id_ed25519', '.homeport/state.db', '../outside.txt', 'logs/app.log'])
      pc.write(name, '');
    symlinkSync('../outside.txt', join(pc.home, 'way-out'));
    symlinkSync('loop', join(pc.home, 'loop'));
    const folders = ['~'];
    const guard = new PathGuard({ home: pc.home, stateFolder: pc.state, env: {}, folders: () => folders });
    const faults = await parserFaultsOf(
      'paths',
      damaged(PATHS, ['/', '/..', '/./', '~/', ...PATHS]),
      COUNT,
      (typed) => {
        for (const way of ['clear', 'clearTarget', 'tryClear']) {
          const real = unlessRefused(() => guard[way](typed))?.real ?? pc.home;
          insist((real + sep).startsWith(pc.home + sep), `It leaves the home: ${real}`);
          insist(
            !/^\/\.(?:env|ssh|homeport)(?:\/|$)/.test(real.slice(pc.home.length)),
            `It is denied: ${real}`,
          );
        }
      },
    );
    expect(faults).toEqual([]);
  });

  it('is refused on Windows, or stays on a drive', async () => {
    const samples = [
      'C:\\Users\\me\\a.txt',
      '~\\logs\\..\\b',
      '\\\\pc\\share',
      '\\\\?\\C:\\a',
      'a.txt:b',
      '"D:/x y"',
      'nul',
    ];
    const faults = await parserFaultsOf('Windows paths', damaged(samples), COUNT, (typed) => {
      const path = unlessRefused(() => absolutePath(typed, 'C:\\Users\\me', 'win32')) ?? 'C:\\';
      insist(/^[a-z]:\/[^:]*$/.test(comparable(path, 'win32').toLowerCase()), `It is on no drive: ${path}`);
      folded(path);
    });
    expect(faults).toEqual([]);
  });
});

describe('redaction', TIME_LIMIT, () => {
  const decoys = SECRET_LINES.map((line) => line.replaceAll(SECRET, 'a1B2c3D4'.repeat(4)));
  const noise = damaged([...decoys, ...LOGS], decoys);

  it('hides a secret between any two stretches of text, and keeps the lines', async () => {
    const cases = fc.tuple(noise, fc.constantFrom(...SECRET_LINES), noise, fc.nat(2000));
    const faults = await parserFaultsOf('redaction', cases, COUNT, ([before, secret, after, width]) => {
      const text = `${before}\n${secret}\n${after}`;
      const safe = redact(text);
      insist(!leaks(safe), 'The secret got out');
      insist(safe.split('\n').length === text.split('\n').length, 'The lines changed');
      insist(!leaks(redact(withoutControls(text))), 'The secret got out once controls were removed');
      insist(!leaks(redact(clip(text, width + 1))), 'The secret got out of a summary');
    });
    expect(faults).toEqual([]);
  });
});

describe('the classifier', TIME_LIMIT, () => {
  const labelled = [...labelledSet('development'), ...labelledSet('held-out')];
  const WORDS = [
    'sudo ',
    'bash -c ',
    'eval ',
    'xargs ',
    'env -S ',
    'pwsh -c ',
    'cmd /c ',
    'if a; then ',
    '@"\n',
    '<#',
    '<<E\n',
  ];

  it.for(['bash', 'powershell', 'cmd'])('judges a damaged %s command', async (shell) => {
    const commands = labelled.filter((one) => one.shell === shell).map(({ command }) => command);
    const cases = damaged(commands, [...commands.slice(0, 40), ...WORDS]);
    const faults = await parserFaultsOf(`${shell} commands`, cases, COUNT, (command) => {
      const reason = classifyCommand(command, shell) ?? 'harmless';
      insist(typeof reason === 'string' && reason.length < 2000, `The reason is unfit: ${reason}`);
    });
    expect(faults).toEqual([]);
  });

  it("judges an agent's damaged call", async () => {
    const { home } = new Homeport();
    const calls = damagedJson([
      { command: 'cd logs && rm -r old > out.txt' },
      { command: ['bash', '-lc', 'git reset --hard'] },
      { command: '*** Begin Patch\n*** Delete File: a.txt\n*** End Patch' },
    ]);
    const cases = fc.record({
      tool: fc.oneof(fc.constantFrom('Bash', 'PowerShell', 'apply_patch'), damaged(['mcp__db__drop_table'])),
      input: calls,
      cwd: fc.oneof(
        fc.constant(home),
        oddText.map((name) => `${home}/${name.replaceAll('..', '')}`),
      ),
    });
    const faults = await parserFaultsOf("agents' calls", cases, rounds(300, 3000), (call) => {
      insist(dangerOf(call, home) ?? 'harmless', 'It gave no verdict');
    });
    expect(faults).toEqual([]);
  });
});

it('refuses a damaged watch pattern, or matches with it', TIME_LIMIT, async () => {
  const cases = fc.tuple(damaged(PATTERNS), fc.constantFrom(...LOGS, `${'a'.repeat(2000)}!`));
  const faults = await parserFaultsOf('watch patterns', cases, COUNT, ([pattern, log]) => {
    unlessRefused(() => new Matches(compile(pattern.slice(0, 1000))).read(log));
  });
  expect(faults).toEqual([]);
});
