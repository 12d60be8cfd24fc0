import { beforeAll, describe, expect, it } from 'vitest';
import { Homeport } from '../../support/homeport.js';
import { asOwner, bash, nextApproval, startEntry, startHook } from '../../support/local-agent.js';

let pc;
const decide = async (decision, answers) =>
  asOwner(pc, decision, { id: (await nextApproval(pc)).id, answers });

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

  it('denies what it holds on a pause', async () => {
    const { opinion } = startHook(pc, 'PreToolUse', bash('rm a'));
    await nextApproval(pc);
    await asOwner(pc, 'pause');
    expect((await opinion).permissionDecisionReason).toContain('paused');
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
