// What waits, in the queue or for the owner. A fake Claude Code can be put in any state.
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { startWithFakeClaude } from '../../support/agents/fake-claude.js';
import { stepsOn } from '../../support/agents/steps.js';
import { ClaudeTranscript } from '../../support/agents/transcripts.js';
import { until } from '../../support/homeport.js';

let pc, on, cwd;

beforeAll(async () => {
  pc = await startWithFakeClaude({
    agents: { askOnlyDestructive: ['~/relaxed'] },
    limits: { agentQueue: 2 },
  });
  [on, cwd] = [stepsOn(pc), join(pc.home, 'shop')];
  pc.write('relaxed/README.md', '');
});
beforeEach(() => void pc.write('claude.log', ''));

test('four turns run at once, and the rest wait in a queue of bounded length', async () => {
  await until(async () =>
    (await on.asOwner('list_agent_sessions')).sessions.every(({ state }) => state === 'closed'),
  );
  const ids = [];
  for (const number of [1, 2, 3, 4, 5, 6]) ids.push(await on.start('claude', '~/shop', `HANG ${number}`));
  const over = await pc.call('start_agent_session', { agent: 'claude', cwd, message: 'HANG 7' });
  expect(over.text).toContain('limits.agentQueue');
  expect(pc.claude.told()).toHaveLength(4);
  const interrupt = async (id) => (await pc.call('interrupt_agent_session', { id })).text;
  expect(await interrupt(ids[4])).toBe('Dropped 1 queued message.');
  expect(await interrupt(ids[0])).toMatch(/: Interrupted\.$/);
  await until(() => pc.claude.told().length === 5);
  expect(pc.claude.told()[4]).toMatch(/HANG 6$/);
  await Promise.all([1, 2, 3, 5].map((index) => interrupt(ids[index])));
});

test('an agent that dies is reported with its own words, and may be tried again', async () => {
  const start = () => pc.call('start_agent_session', { agent: 'claude', cwd, message: 'CRASH' });
  for (const reply of [await start(), await start()])
    expect(reply).toMatchObject({
      isError: true,
      text: 'Claude Code ended (exit code 2): error: unknown option',
    });
});

test.each([
  ['~/download', '~/download/.mcp.json'],
  ['~', 'holds credentials'],
])('a first session in %s waits for the owner', async (folder, reason) => {
  pc.write('download/.mcp.json', '{}');
  const { text } = await pc.call('start_agent_session', { agent: 'claude', cwd: folder, message: 'look' });
  expect(text).toContain('waits for approval');
  const approval = await on.approval();
  expect(approval.reason).toContain(reason);
  await on.asOwner('reject', { id: approval.id });
  expect(pc.claude.log()).toEqual([]);
});

test('a message to a session in the home folder waits for the owner', async () => {
  const { id } = new ClaudeTranscript(pc.home, { cwd: pc.home }).turn('At home').save();
  expect((await on.send(id, 'go', { fork: true })).text).toContain('waits for approval');
  await on.asOwner('reject', { id: (await on.approval()).id });
  expect(pc.claude.log()).toEqual([]);
});

function register(sessionId, more) {
  const entry = { pid: process.pid, sessionId, status: 'idle', messagingSocketPath: join(pc.root, 'none') };
  pc.write(`.claude/sessions/${process.pid}.json`, JSON.stringify({ ...entry, ...more }));
}

test.each(['auto', 'plan', undefined])(
  'a terminal whose mode is %s is sent nothing before the owner approves',
  async (permissionMode) => {
    const { id } = new ClaudeTranscript(pc.home, { cwd }).user('Open', { permissionMode }).save();
    register(id);
    expect((await on.send(id, 'go')).text).toContain('waits for approval');
    await on.asOwner('reject', { id: (await on.approval()).id });
    expect(pc.claude.log()).toEqual([]);
  },
);

test('an approval for auto mode does not cover a session that has since dropped every prompt', async () => {
  const transcript = new ClaudeTranscript(pc.home, { cwd }).user('Open', { permissionMode: 'auto' }).save();
  register(transcript.id);
  const [, job] = /^job (\w+)/.exec((await on.send(transcript.id, 'go')).text);
  transcript.user('Freely', { permissionMode: 'bypassPermissions' }).save();
  await until(async () => (await on.texts(transcript.id)).includes('Freely'));
  await on.asOwner('approve', { id: (await on.approval()).id });
  expect((await pc.call('get_job', { id: job })).text).toContain('it now runs without permission prompts');
});

test('a session that a container has open is not resumed, until its entry is a day old', async () => {
  const { id } = new ClaudeTranscript(pc.home, { cwd }).turn('Boxed').save();
  const boxed = { pid: 2 ** 30, pidDomain: 'linux:0:pid:[1]' };
  register(id, { ...boxed, statusUpdatedAt: Date.now() });
  expect((await on.send(id, 'go')).text).toContain('Pass fork: true');
  expect(pc.claude.log()).toEqual([]);
  register(id, { ...boxed, statusUpdatedAt: Date.now() - 86_400_000 });
  expect((await on.send(id, 'go')).text).toContain('Resumed');
});

test.each([
  ['Write', { file_path: 'src/cart.js' }, undefined],
  ['Write', { file_path: '../shop/README.md' }, 'It writes outside the project'],
  ['Edit', { file_path: '.claude/commands/x.md' }, 'It changes settings that can run programs'],
  ['Read', { file_path: '~/.ssh/id_rsa' }, 'It uses a file that is not shared'],
])('where only destructive actions ask, %s %j gives the reason %s', async (tool, input, reason) => {
  const request = { subtype: 'can_use_tool', tool_name: tool, input };
  pc.write('request.json', `${JSON.stringify({ type: 'control_request', request_id: '1', request })}\n`);
  await on.start('claude', '~/relaxed', `REQUEST ${input.file_path}`);
  const approval = reason && (await on.approval());
  if (approval) await on.asOwner('reject', { id: approval.id });
  const { response } = await until(() => pc.claude.lines().find(({ type }) => type === 'control_response'));
  expect([approval?.reason, response.response.behavior]).toEqual([reason, reason ? 'deny' : 'allow']);
});
