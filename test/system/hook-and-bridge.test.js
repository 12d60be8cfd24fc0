import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Homeport } from '../support/homeport.js';
import {
  asOwner,
  bash,
  nextApproval,
  noneWaiting,
  startBridge,
  startHook,
  waiting,
} from '../support/local-agent.js';

let pc;
const setting = (key, value) => asOwner(pc, 'set_setting', { key, value });
const decide = async (decision, answers) =>
  asOwner(pc, decision, { id: (await nextApproval(pc)).id, answers });
const isPresent = async () => (await asOwner(pc, 'get_presence')).data.atPc;

beforeAll(async () => {
  pc = await new Homeport({ config: { presence: 'away' } }).start();
});

describe('the hook, while the owner is away', () => {
  it("lets the agent's own prompt for an approved command through, once", async () => {
    const held = startHook(pc, 'PreToolUse', bash('rm a'));
    await decide('approve');
    expect(await held.opinion).toBeUndefined();
    expect((await startHook(pc, 'PermissionRequest', bash('rm a')).opinion).decision.behavior).toBe('allow');
    const again = startHook(pc, 'PermissionRequest', bash('rm a'));
    await decide('reject');
    expect((await again.opinion).decision.behavior).toBe('deny');
  });

  it("leaves the asking to a turn of Homeport's own", async () => {
    const [before, prompt] = await Promise.all(
      ['PreToolUse', 'PermissionRequest'].map(
        (name) => startHook(pc, name, bash('rm b'), { HOMEPORT_TURN: '1' }).opinion,
      ),
    );
    expect([before.permissionDecision, prompt]).toEqual(['ask', undefined]);
  });

  it('withdraws the approval when it is ended', async () => {
    const { child } = startHook(pc, 'PreToolUse', bash('rm c'));
    await nextApproval(pc);
    child.kill('SIGKILL');
    expect(await noneWaiting(pc)).toBe(true);
  });

  it('still asks while paused, denies past the limits, and counts no prompt that the terminal answered', async () => {
    const start = (name) => startHook(pc, name, { ...bash('rm f'), session_id: 'busy' });
    await Promise.all([setting('limits.approvalsPerHour', '1'), asOwner(pc, 'pause')]);
    const { child } = start('PermissionRequest');
    await nextApproval(pc);
    child.kill('SIGKILL');
    await noneWaiting(pc);
    const [held] = await Promise.all([start('PreToolUse').opinion, decide('reject')]);
    expect(held.permissionDecisionReason).toContain('rejected');
    expect((await start('PreToolUse').opinion).permissionDecisionReason).toContain('limits.approvalsPerHour');
    await Promise.all([setting('limits.approvalsPerHour', '30'), asOwner(pc, 'resume')]);
  });
});

describe('the bridge', () => {
  let bridge;
  const ask = (args, options) =>
    bridge.callTool(
      { name: 'request_user_approval', arguments: args, _meta: { threadId: 'two' } },
      undefined,
      options,
    );
  beforeAll(async () => (bridge = await startBridge(pc, '--agent', 'codex')));
  afterAll(() => bridge.close());

  it("offers the local tools, and neither the hook's nor anyone else's", async () => {
    expect((await bridge.listTools()).tools.map(({ name }) => name)).toContain('request_user_approval');
    for (const name of ['note_typed_prompt', 'approve', 'read_file'])
      expect((await bridge.callTool({ name })).content[0].text).toBe(`There is no tool named ${name}.`);
  });

  it('waits for the answer that the owner gives at the command line', async () => {
    const answer = ask({ question: 'Which database?', options: ['SQLite', 'Postgres'] });
    const { id, connector } = await nextApproval(pc);
    expect(connector.id).toBe('codex:two');
    await pc.cli('approve', id, 'Postgres, with backups');
    expect((await answer).content[0].text).toMatchInlineSnapshot(
      `"The owner answered: Postgres, with backups"`,
    );
  });

  it('withdraws a question that is cancelled, or whose bridge dies', async () => {
    const cancel = new AbortController();
    for (const end of [() => cancel.abort(), () => process.kill(bridge.transport.pid, 'SIGKILL')]) {
      const failed = ask({ question: 'Deploy?' }, cancel.signal.aborted ? {} : cancel).catch(() => 'ended');
      await nextApproval(pc);
      end();
      await noneWaiting(pc);
      expect(await failed).toBe('ended');
    }
  });
});

describe('presence', () => {
  const prompt = (text, entry) =>
    startHook(pc, 'UserPromptSubmit', { prompt: text }, { CLAUDE_CODE_ENTRYPOINT: entry }).opinion;

  it('comes from a typed prompt, not a relayed or scripted one, and lifts the hold', async () => {
    await setting('presence', 'auto');
    await Promise.all([prompt('[Homeport: from a chat] Clean up', 'cli'), prompt('Clean up', 'sdk-cli')]);
    // Claude Code's own note is unreadable while it rewrites it, and this may be a scheduled prompt.
    await startHook(pc, 'UserPromptSubmit', { prompt: 'Clean up' }, { CLAUDE_PID: '1' }).opinion;
    expect(await isPresent()).toBe(false);
    await prompt('Clean up', 'cli');
    expect(await startHook(pc, 'PreToolUse', bash('rm d')).opinion).toBeUndefined();
    expect(await waiting(pc)).toEqual([]);
    await setting('presence', 'away');
  });
});
