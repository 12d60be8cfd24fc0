// The ways in which a hold ends that take real time.
import { beforeAll, expect, it } from 'vitest';
import { Homeport } from '../support/homeport.js';
import { asOwner, bash, nextApproval, noneWaiting, startBridge, startHook } from '../support/local-agent.js';

let pc;
const setting = (key, value) => asOwner(pc, 'set_setting', { key, value });

beforeAll(async () => (pc = await new Homeport({ config: { presence: 'away' } }).start()));

it('withdraws the approval when the agent is gone and has left the hook behind', async () => {
  const { child, opinion } = startHook(pc, 'PreToolUse', bash('rm a'));
  opinion.catch(() => undefined);
  await nextApproval(pc);
  child.stdout.destroy();
  expect(await noneWaiting(pc)).toBe(true);
});

it('gives a prompt back to Codex when the owner returns', async () => {
  const { opinion } = startHook(pc, 'PermissionRequest', { turn_id: 'one', ...bash('make') });
  await nextApproval(pc);
  await setting('presence', 'home');
  expect([await opinion, await noneWaiting(pc)]).toEqual([undefined, true]);
  await setting('presence', 'away');
});

it('denies a held command when the gateway freezes', async () => {
  const { opinion } = startHook(pc, 'PreToolUse', bash('rm b'));
  await nextApproval(pc);
  pc.child.kill('SIGSTOP');
  const { permissionDecision } = await opinion.finally(() => pc.child.kill('SIGCONT'));
  expect([permissionDecision, await noneWaiting(pc)]).toEqual(['deny', true]);
}, 60_000);

it('outwaits its limit on silence, then denies a held command and leaves a prompt to the terminal', async () => {
  await setting('limits.approvalSeconds', '23');
  const [held, prompt] = await Promise.all(
    ['PreToolUse', 'PermissionRequest'].map((name) => startHook(pc, name, bash('rm c')).opinion),
  );
  expect([held.permissionDecisionReason, prompt]).toEqual([
    expect.stringContaining('did not answer in time'),
    undefined,
  ]);
}, 60_000);

it('lists the tools while no gateway runs, and says so when one is called', async () => {
  await pc.stop();
  const bridge = await startBridge(pc);
  const { tools } = await bridge.listTools();
  const { content } = await bridge.callTool({ name: 'notify_user', arguments: { message: 'Done' } });
  await bridge.close();
  expect(tools.map(({ name }) => name)).toContain('request_user_approval');
  expect(content[0].text).toContain('Homeport is not running');
});
