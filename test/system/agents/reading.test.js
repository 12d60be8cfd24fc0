import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { writeSessions, RARE_WORD } from '../../bench/session-corpus.js';
import { startRig } from '../../support/agents/rig.js';
import { ClaudeTranscript } from '../../support/agents/transcripts.js';
import { Homeport, until } from '../../support/homeport.js';

const doctorOn = async (pc) => {
  await pc.cli('folders');
  const { stdout } = await pc.cli('doctor', '--json');
  return JSON.parse(stdout).checks.find(({ name }) => name === 'Agent transcripts');
};

describe('what the real agents write', () => {
  let pc, cwd;
  beforeAll(async () => {
    pc = await startRig();
    cwd = pc.project('shop');
  }, 300_000);
  afterAll(() => pc.close());

  const RUN = {
    claude: (...args) => pc.run('claude', ['-p', '--permission-mode', 'bypassPermissions', ...args], { cwd }),
    codex: (...args) =>
      pc.run(
        'codex',
        ['exec', '--skip-git-repo-check', '--dangerously-bypass-approvals-and-sandbox', ...args],
        { cwd },
      ),
  };
  const latest = async () => (await pc.json('sessions')).sessions[0];
  const read = async (id) => (await pc.call('read_agent_session', { id })).text;

  it.each(Object.keys(RUN))('gives the turns of %s, without tool output', async (agent) => {
    await RUN[agent](`RUN: echo ${agent} | rev; false`);
    const text = await read((await latest()).id);
    expect(text).toMatch(
      /#1 user: RUN.*\n#2 tool \w+: echo \w+ \| rev; false \(failed\)\n#3 assistant: Done\.$/,
    );
    await RUN[agent]('FAIL');
    expect(await read((await latest()).id)).toMatch(/last turn failed \(.*The mock says no\)/);
  });

  it('counts what the model served, a fork and a resumed session included', async () => {
    const idOf = async (agent) => (await pc.json('sessions', 'search', `"echo ${agent}"`)).sessions[0].id;
    await RUN.claude('--resume', await idOf('claude'), '--fork-session', 'go on');
    await RUN.codex('resume', await idOf('codex'), 'go on');
    const sum = (kind) => pc.model.served.reduce((total, usage) => total + usage[kind], 0);
    const served = { input: sum('input'), output: sum('output'), cacheRead: sum('cacheRead') };
    expect((await pc.json('sessions', 'usage')).total).toMatchObject(served);
    expect(await doctorOn(pc)).toMatchObject({
      status: 'ok',
      detail: '5 sessions understood, 5 in shared folders.',
    });
  });

  it("follows a terminal's background command to its end", async () => {
    const terminal = await pc.terminal('claude', ['--permission-mode', 'bypassPermissions'], { cwd });
    const command = 'until test -e over; do sleep 0.2; done';
    await terminal.type(`TOOL: Bash ${JSON.stringify({ command, run_in_background: true })}`);
    const { id, tasks } = await until(
      () => latest().then((session) => session.tasks.length > 0 && session),
      60_000,
    );
    expect(tasks).toMatchObject([{ kind: 'command', description: command }]);
    pc.write('shop/over', '');
    const text = await until(() => read(id).then((now) => now.includes('completed') && now), 60_000);
    expect(text).not.toContain('Running command');
  });
});

describe('the index', () => {
  it('is built from a large history, again after being cut off or damaged, and with no gateway', async () => {
    const pc = await new Homeport().start();
    const { spent } = writeSessions(pc.home, 200);
    const index = join(pc.state, 'sessions.db');
    const expectWhole = async () => {
      expect((await pc.json('sessions', 'usage', 'all')).total).toMatchObject(spent);
      expect((await pc.cli('sessions', RARE_WORD)).stdout).toMatch(/^2 sessions match/);
    };
    for (const signal of ['SIGTERM', 'SIGKILL']) {
      for (const ending of ['', '-wal', '-shm']) rmSync(index + ending, { force: true });
      const asking = pc.cli('sessions');
      await until(() => existsSync(index));
      await pc.stop(signal);
      expect(pc.child.exitCode ?? pc.child.signalCode).toBe(signal === 'SIGTERM' ? 0 : signal);
      await asking;
      await pc.start();
    }
    await expectWhole();
    expect(statSync(index).mode & 0o077).toBe(0);
    await pc.stop();
    truncateSync(index, 300_000);
    await expectWhole();
    writeFileSync(index, 'no database');
    await expectWhole();
  });

  it.each([
    "UPDATE edition SET name = 'older'; DELETE FROM chunks",
    "UPDATE transcripts SET known = '{'",
    "UPDATE chunks SET entries = 'null'",
    'DROP TABLE words',
  ])('is built again after %s', async (damage) => {
    const pc = new Homeport();
    new ClaudeTranscript(pc.home, {}).turn('fix the cart').save();
    await pc.json('sessions');
    const db = new DatabaseSync(join(pc.state, 'sessions.db'));
    db.exec(damage);
    db.close();
    expect((await pc.json('sessions', 'cart')).sessions).toMatchObject([{ line: 'fix the cart' }]);
  });

  it('leaves the gateway running when it can be neither opened nor removed', async () => {
    const pc = await new Homeport().start();
    mkdirSync(join(pc.state, 'sessions.db'));
    expect((await pc.cli('sessions')).stderr).toContain('The session index cannot be built');
    expect(pc.child.exitCode).toBeNull();
  });

  it('reads a transcript that is longer than any string, and passes over a line that is too long', async () => {
    const pc = new Homeport();
    const session = new ClaudeTranscript(pc.home, {}).turn('the start').save();
    const file = openSync(session.path, 'a');
    const bulk = Buffer.from(session.add({ type: 'api-request-blob', text: 'x'.repeat(2 ** 24) }).take());
    for (let count = 0; count < 33; count++) writeSync(file, bulk);
    closeSync(file);
    session
      .user('y'.repeat(2 ** 26))
      .turn('the end')
      .save();
    const { entries, session: row } = await pc.json('sessions', 'show', session.id);
    expect(entries.map(({ text }) => text)).toEqual(['the start', 'Done.', 'the end', 'Done.']);
    expect(row.problem).toBe('it has 1 damaged line');
  });
});

describe('at the terminal', () => {
  it('names, archives and shows sessions, and keeps the names when the index goes', async () => {
    const pc = new Homeport();
    expect(await doctorOn(pc)).toMatchObject({ status: 'skipped' });
    const cwd = join(pc.write('shop/a', ''), '..');
    const { id } = new ClaudeTranscript(pc.home, { cwd }).turn('\x1b[2Jfix the cart').save();
    const say = async (line) => (await pc.cli('sessions', ...line.split(' '))).stdout;
    await say(`alias ${id} my cart`);
    await say('alias-project shop store');
    await say(`archive ${id.slice(-8)}`);
    writeFileSync(join(pc.state, 'sessions.db'), '');
    expect(await say('--archived -p store')).toContain('my cart ("fix the cart"): closed');
    expect(await say(`show ${id} -n 1`)).toMatch(/#2 assistant: Done\.\n\[1 earlier/);
    expect(await pc.cli('sessions', 'show', 'nothing')).toMatchObject({ code: 1, stdout: '' });
  });

  it('has the doctor name a transcript that is not understood', async () => {
    const pc = new Homeport();
    const session = new ClaudeTranscript(pc.home, {}).user('hello');
    session.row({ type: 'model-turn', message: { role: 'assistant', parts: ['hi'] } }).save();
    expect(await doctorOn(pc)).toMatchObject({
      status: 'warning',
      detail: expect.stringContaining('(version 2.1.358): it has 1 message in an unknown format'),
      remedy: expect.stringContaining(session.path),
    });
  });
});
