import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Homeport } from '../../support/homeport.js';
import {
  asOwner,
  bash,
  nextApproval,
  noneWaiting,
  startBridge,
  startEntry,
  startHook,
  waiting,
} from '../../support/local-agent.js';

let pc;
const setting = (key, value) => asOwner(pc, 'set_setting', { key, value });
const decide = async (decision, answers) =>
  asOwner(pc, decision, { id: (await nextApproval(pc)).id, answers });
const isPresent = async () => (await asOwner(pc, 'get_presence')).data.atPc;

beforeAll(async () => {
  pc = await new Homeport({ config: { presence: 'away' } }).start();
  pc.write('shop/notes.txt', 'my notes');
});

describe('the hook, while the owner is away', () => {
  it('has no opinion on everyday work', async () => {
    expect(await startHook(pc, 'PreToolUse', bash('npm test > out.txt')).opinion).toBeUndefined();
  });

  it('holds a destructive command, and denies it on a no', async () => {
    const { opinion } = startHook(pc, 'PreToolUse', bash('echo > notes.txt'));
    expect(await nextApproval(pc)).toMatchObject({
      connector: { id: 'claude:one', name: 'Claude Code in shop' },
      title: `Run a command in ${pc.home}/shop`,
      detail: 'echo > notes.txt',
    });
    await decide('reject');
    expect(await opinion).toMatchInlineSnapshot(`
      {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": "Homeport held this for the owner, because it overwrites a file that exists (>). The owner rejected it, so nothing was done. Do not ask again unless they say so. Do not get the same effect in another way.",
      }
    `);
  });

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
    expect(await isPresent()).toBe(false);
    await prompt('Clean up', 'cli');
    expect(await startHook(pc, 'PreToolUse', bash('rm d')).opinion).toBeUndefined();
    expect(await waiting(pc)).toEqual([]);
    await setting('presence', 'away');
  });
});

describe('without the gateway', () => {
  it('denies what it was holding, and then has no opinion', async () => {
    const { opinion } = startHook(pc, 'PreToolUse', bash('rm e'));
    await nextApproval(pc);
    await pc.stop('SIGKILL');
    expect((await opinion).permissionDecision).toBe('deny');
    expect(await startHook(pc, 'PreToolUse', bash('rm e')).opinion).toBeUndefined();
  });

  it('the status line shows the context in colour, and the allowance left', async () => {
    const line = (tokens, more) => {
      const current_usage = {
        input_tokens: 1000,
        cache_read_input_tokens: tokens - 1000,
        output_tokens: 900,
      };
      const status = { context_window: { current_usage, context_window_size: 1e6 }, ...more };
      return startEntry(pc, 'statusline', status, { TZ: 'Asia/Tokyo' }).done;
    };
    const resets_at = Date.UTC(2100, 0, 1, 5, 30) / 1000;
    const rate_limits = {
      five_hour: { used_percentage: 37.5, resets_at },
      seven_day: { used_percentage: 99, resets_at: 1 },
    };
    expect(await Promise.all([line(149_999, { rate_limits }), line(150_000), line(300_000)])).toEqual([
      'context 149k of 1M · 5 h: 62% left, resets Fri 14:30 · week: reset',
      '\x1b[33mcontext 150k of 1M\x1b[0m',
      '\x1b[31mcontext 300k of 1M\x1b[0m',
    ]);
  });
});
