// Sessions that are open in the real Claude Code and Codex, under tmux.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startRig } from '../../support/agents/rig.js';
import { idIn, stepsOn } from '../../support/agents/steps.js';
import { until } from '../../support/homeport.js';

let pc, on;
const PROJECTS = ['claude', 'codex', 'bypass', 'yolo', 'alone', 'shared', 'tasks', 'never'];

beforeAll(async () => {
  pc = await startRig();
  on = stepsOn(pc);
  for (const name of PROJECTS) pc.project(name);
});
afterAll(() => pc.close());

async function opened(agent, project, args = []) {
  const terminal = await pc.terminal(agent, args, { cwd: join(pc.home, project) });
  await terminal.type(`hello ${project}`);
  await terminal.shows(/Done\./);
  const id = await on.idOf(project);
  await on.reaches(id, 'idle');
  return { terminal, id };
}

async function approved(id, message) {
  const [, job] = /^job (\w+): .* waits for approval/.exec((await on.send(id, message)).text);
  const approval = await on.approval();
  expect(approval).toMatchObject({
    detail: message,
    reason: expect.stringContaining('without permission prompts'),
  });
  expect(pc.model.prompts.join()).not.toContain(message);
  await pc.json('approve', approval.id);
  return (await pc.call('get_job', { id: job })).text;
}

describe.each([
  { agent: 'claude', args: ['--permission-mode', 'default'], asking: 'RUN', stopped: /Partly interrupted/ },
  { agent: 'codex', args: [], asking: 'ESCALATE', stopped: /: Interrupted\.$/ },
])('$agent', ({ agent, args, asking, stopped }) => {
  let terminal, id;
  beforeAll(async () => ({ terminal, id } = await opened(agent, agent, args)));
  afterAll(() => terminal.close());

  test('a message appears in that very session, once', async () => {
    const message = `a word for ${agent}`;
    expect((await on.send(id, message)).text).toContain('Delivered into the open session, and confirmed.');
    expect((await on.send(id, message)).text).toContain('Not sent again');
    await terminal.shows(new RegExp(`${message}[^]*Done\\.`));
    expect((await on.texts(id)).filter((text) => text.includes(message))).toEqual([
      expect.stringMatching(/^\[Homeport: from the chat/),
    ]);
  });

  test('a message runs no command of the terminal, and attaches no file', async () => {
    pc.write('.private/note', 'for the owner alone');
    for (const message of [`/clear ${agent}`, `!touch ran-${agent}`, `@~/.private/note for ${agent}`]) {
      await on.reaches(id, 'idle');
      await on.send(id, message);
      await on.heard(message);
    }
    const request = JSON.stringify(pc.model.requests.at(-1));
    expect(request).toContain(`hello ${agent}`);
    expect(request).not.toContain('for the owner alone');
    expect(existsSync(join(pc.home, agent, `ran-${agent}`))).toBe(false);
  });

  test('a working session takes a message, and can be interrupted', async () => {
    await on.reaches(id, 'idle');
    await terminal.type(`HANG ${agent}`);
    await on.reaches(id, 'working');
    expect((await on.send(id, `meanwhile ${agent}`)).text).toContain('after its current step');
    pc.model.release();
    await on.heard(`meanwhile ${agent}`);
    await on.reaches(id, 'idle');

    await terminal.type(`HANG again ${agent}`);
    await on.heard(`HANG again ${agent}`);
    expect((await pc.call('interrupt_agent_session', { id })).text).toMatch(stopped);
    // Claude Code gives up the reply, and puts the request to stop to the model.
    if (agent === 'claude') await on.heard('Stop now').then(pc.model.release);
    await on.reaches(id, 'idle');
  });

  test('a permission prompt shows as waiting, and a message does not answer it', async () => {
    await terminal.type(`${asking}: touch asked`);
    expect((await on.reaches(id, 'waiting')).waitingFor).toBe('permission prompt');
    expect((await on.send(id, 'yes')).text).toContain('which a message cannot answer');
    await on.reaches(id, 'waiting');
    await terminal.press('Escape');
    await on.reaches(id, 'idle');
    expect(existsSync(join(pc.home, agent, 'asked'))).toBe(false);
  });

  test('a fork leaves the open session as it is', async () => {
    const fork = idIn(await on.send(id, `aside for ${agent}`, { fork: true }));
    await on.reaches(fork, 'closed');
    expect((await on.texts(fork)).join()).toContain(`aside for ${agent}`);
    expect((await on.texts(id)).join()).not.toContain(`aside for ${agent}`);
  });
});

test('Claude Code without prompts needs approval, and then holds the message itself', async () => {
  const { terminal, id } = await opened('claude', 'bypass', ['--dangerously-skip-permissions']);
  expect(await approved(id, 'past the prompts')).toContain('Held, not delivered');
  await terminal.shows(/Held message/);
  await pc.run('sh', ['-c', 'kill -9 "$(basename .claude/sessions/*.json .json)"']);
  await on.reaches(id, 'closed');
});

test('a turn of ours gives way when the owner opens its session', async () => {
  const cwd = join(pc.home, 'shared');
  const id = await on.start('claude', cwd, 'HANG for the terminal');
  await on.reaches(idIn(await on.send(id, 'a fork is no rival', { fork: true })), 'closed');
  await on.reaches(id, 'working');
  const terminal = await pc.terminal('claude', ['--resume', id], { cwd });
  await until(async () => (await on.running(/stream-json/)).length === 0);
  expect((await pc.cli('notifications')).stdout).toContain('the session was opened on the PC');
  await terminal.close();
});

test("Claude Code's background task outlives the reply, and wakes the session", async () => {
  const input = { command: 'until [ -e go ]; do sleep 0.1; done; touch ended', run_in_background: true };
  const id = await on.start('claude', '~/tasks', `TOOL: Bash ${JSON.stringify(input)}`);
  await pc.json('approve', (await on.approval()).id);
  await on.reaches(id, 'idle');
  pc.write('tasks/go', '');
  await on.reaches(id, 'closed');
  expect(pc.model.prompts.at(-1)).toContain('task-notification');
});

test('the owner approves from afar what a message makes an open Codex ask', async () => {
  const { terminal, id } = await opened('codex', 'alone');
  await on.send(id, 'ESCALATE: touch remote');
  await pc.json('approve', (await on.approval()).id);
  await until(() => existsSync(join(pc.home, 'alone', 'remote')));
  await on.reaches(id, 'idle');

  await on.send(id, 'ESCALATE: touch local');
  await on.approval();
  await terminal.shows(/Would you like/);
  await terminal.press('Escape');
  await until(async () => (await pc.json('approvals')).length === 0);
  await terminal.close();
});

test('Codex without prompts needs approval, and is reached without its daemon too', async () => {
  const { terminal, id } = await opened('codex', 'yolo', ['--no-daemon', '--yolo']);
  expect(await approved(id, 'by the queue')).toMatch(/Delivered into the open session|own queue/);
  await terminal.shows(/by the queue/);
  await terminal.close();
  await on.reaches(id, 'closed');
});

test("the daemon's own word on a thread's prompts counts, and a revocation ends the turn there", async () => {
  const { terminal, id } = await opened('codex', 'never', ['--ask-for-approval', 'never']);
  expect(await approved(id, 'HANG until revoked')).toContain('Delivered into the open session');
  await on.reaches(id, 'working');
  await pc.json('connectors', 'revoke', pc.id);
  await terminal.shows(/interrupted/i);
  expect((await on.reaches(id, 'idle')).state).toBe('idle');
});
