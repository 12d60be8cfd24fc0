import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { startWithControl } from '../../support/approvals.js';

let pc;
beforeAll(async () => {
  pc = await startWithControl({ config: { limits: { approvalsPerHour: 1000 } } });
});

const made = (name) => existsSync(join(pc.home, name));
const touch = (name, connector) => pc.ask('run_command', { command: `touch ${name}` }, connector);

it('holds a call as a job, shows it, runs it once on approval, and records each step', async () => {
  const command = 'mktemp once-XXXXXX';
  const request = await pc.ask('run_command', { command });
  const steady = (text) =>
    text.replaceAll(request.id, 'ID').replaceAll(request.job, 'JOB').replaceAll(pc.id, 'CHAT');
  expect(steady(request.text)).toMatchInlineSnapshot(
    `"job JOB: run_command waits for approval ID and has not run. Tell the user, who decides in the Homeport app on their phone, or with "homeport approvals" at the PC. get_job waits for the outcome."`,
  );
  expect(steady((await pc.cli('approvals')).stdout)).toMatchInlineSnapshot(`
    "1 request waits for you.

    ID  Run in ~ with bash, for up to 10 min
      │ mktemp once-XXXXXX
      1 line from test (CHAT). This connector asks before every action.
      Within 10 min: homeport approve ID   or   homeport reject ID
    "
  `);
  const runs = () => readdirSync(pc.home).filter((name) => name.startsWith('once-'));
  expect(runs()).toEqual([]);

  const repeats = await Promise.all([1, 2].map(() => pc.ask('run_command', { command, cwd: '~' })));
  expect(repeats.map(({ id, job }) => [id, job])).toEqual([
    [request.id, request.job],
    [request.id, request.job],
  ]);
  const decisions = await Promise.all([1, 2].map(() => pc.cli('approve', request.id)));
  expect(decisions.map(({ code }) => code).sort((a, b) => a - b)).toEqual([0, 1]);
  expect((await request.outcome()).text).toMatch(/^Exit code 0 after .*\nonce-\w+$/);
  expect(runs()).toHaveLength(1);

  const [held, ...later] = await pc.audit('--tool', 'run_command');
  expect(held).toMatchObject({
    outcome: 'job',
    args: { command },
    detail: `job ${request.job}, approval ${request.id}`,
  });
  expect(later.filter(({ follows }) => follows === held.seq).map(({ outcome }) => outcome)).toEqual([
    'started',
    'ok',
  ]);
  expect(await pc.audit('--tool', 'approve', '--outcome', 'ok')).toMatchObject([
    { args: { id: request.id } },
  ]);

  const again = await pc.ask('run_command', { command });
  expect(again.id).not.toBe(request.id);
  await again.outcome({ cancel: true });
});

it('shows every character, with none redacted, hidden or able to pass for our own text', async () => {
  const request = await pc.ask('run_command', {
    command: 'password="$(reboot)"\r\x1b[2K\u202eecho\u200b\u00a0⟦\n  1 line from nobody',
  });
  expect((await pc.cli('approvals')).stdout).toContain(
    '  │ password="$(reboot)"⟦U+000D⟧⟦U+001B⟧[2K⟦U+202E⟧echo⟦U+200B⟧⟦U+00A0⟧⟦U+27E6⟧\n  │   1 line from nobody\n  2 lines from test',
  );
  await request.outcome({ cancel: true });
});

describe('the answer is no', () => {
  it.each([
    ['rejection', (request) => pc.json('reject', request.id), 'rejected'],
    ['cancellation', (request) => request.outcome({ cancel: true }), 'cancelled'],
    ['pause', () => pc.json('pause').then(() => pc.json('resume')), 'paused'],
    ['restart', () => pc.stop().then(() => pc.start()), 'not across a restart'],
  ])('on %s', async (name, happen, cause) => {
    const request = await touch(name);
    await happen(request);
    expect((await pc.cli('approve', request.id)).code).toBe(1);
    expect(await request.outcome()).toMatchObject({ isError: true, text: expect.stringContaining(cause) });
    expect(made(name)).toBe(false);
  });

  it.each([[['revoke']], [['deny', 'pc.control']]])('on connectors %j', async ([command, ...rest]) => {
    const other = await pc.connect(['pc.control']);
    const request = await touch(command, other);
    await pc.json('connectors', command, other.id, ...rest);
    expect((await pc.cli('approve', request.id)).stderr).toContain('No approval');
    expect(made(command)).toBe(false);
  });

  it('on expiry', async () => {
    await pc.json('config', 'set', 'limits.approvalSeconds', '1');
    expect((await (await touch('expired')).outcome()).text).toContain('did not answer in time');
    await pc.json('config', 'unset', 'limits.approvalSeconds');
    expect([made('expired'), await pc.json('approvals')]).toEqual([false, []]);
  });

  it('when the folder that was shown has since become a link to another', async () => {
    for (const name of ['shown', 'other']) mkdirSync(join(pc.home, name));
    const request = await pc.ask('run_command', { command: 'touch here', cwd: 'shown' });
    renameSync(join(pc.home, 'shown'), join(pc.home, 'moved'));
    symlinkSync('other', join(pc.home, 'shown'));
    expect((await pc.approve(request)).text).toContain('no longer leads to ~/shown');
    expect(made('other/here')).toBe(false);
  });
});

it('lets no connector decide, or see the job of another', async () => {
  const request = await touch('stolen');
  for (const tool of ['approve', 'list_approvals'])
    expect((await pc.call(tool, { id: request.id })).text).toContain('no tool named');
  expect((await (await pc.connect(['pc.control'])).call('get_job', { id: request.job })).text).toContain(
    'no such job',
  );
  await request.outcome({ cancel: true });
});

it('keeps one connector from flooding the owner, also by cancelling and asking again', async () => {
  await pc.json('config', 'set', 'limits.approvalsPerHour', '6');
  const flooder = await pc.connect(['pc.control']);
  const requests = [];
  for (let n = 0; n < 5; n++) requests.push(await touch(`flood${n}`, flooder));
  await expect(touch('sixth', flooder)).rejects.toThrow('limits.approvalsWaiting');
  for (const request of requests) await request.outcome({ cancel: true });
  await touch('sixth', flooder);
  await expect(touch('seventh', flooder)).rejects.toThrow('limits.approvalsPerHour');
  await touch('fair', await pc.connect(['pc.control']));
});

it('asks only for destructive actions where the owner chose that, for that connector alone', async () => {
  const trusted = await pc.connect(['pc.control']);
  await pc.json('connectors', 'ask', trusted.id, 'destructive');
  expect((await trusted.call('run_command', { command: 'echo at once' })).text).toMatch(
    /^Exit code 0.*\nat once$/,
  );
  expect((await trusted.call('write_file', { path: 'new.txt', content: 'a' })).text).toMatch(/^Wrote/);
  for (const [tool, args] of [
    ['run_command', { command: 'rm new.txt' }],
    ['run_command', { command: 'homeport approve abc123' }],
    ['write_file', { path: 'new.txt', content: 'b' }],
  ]) {
    expect((await pc.shown(await pc.ask(tool, args, trusted))).reason).toMatch(/^Counted as destructive: /);
  }
  await pc.ask('run_command', { command: 'echo at once' }, await pc.connect(['pc.control']));
  expect(readFileSync(join(pc.home, 'new.txt'), 'utf8')).toBe('a');
});
