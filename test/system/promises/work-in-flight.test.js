// Each kind of work that outlasts a call: whose it is, and what ends it.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { SCOPES } from '../../../policy/scopes.ts';
import { installFakeClaude } from '../../support/agents/fake-claude.js';
import { startWithControl } from '../../support/approvals.js';
import { XvfbDesktop } from '../../support/desktop/xvfb.js';
import { callTool, rpc, until } from '../../support/homeport.js';
import { startInProcess } from '../../support/in-process.js';
import { procFile, tree } from '../../support/process-tree.js';
import { withWatching } from '../../support/watches.js';

const desktop = new XvfbDesktop();
let pc;
beforeAll(async () => {
  await desktop.start();
  pc = withWatching(await startWithControl({ scopes: SCOPES, env: desktop.variables }));
  installFakeClaude(pc);
  pc.write('shop/README.md', '');
});
afterAll(() => pc.stop().then(() => desktop.close()));

const running = (pattern) => tree(pc.child.pid).filter((pid) => pattern.test(procFile(`${pid}/cmdline`)));
const USED = ['pc.control', 'pc.agents', 'pc.desktop', 'pc.notify'];
const PROGRAMS = [/^sleep.600/, /bin\/claude/, /helper/];

async function startEverything() {
  const chat = await pc.connect(SCOPES, 'chat');
  const command = await pc.ask('run_command', { command: 'sleep 600' }, chat);
  await pc.owner('approve', { id: command.id });
  const held = await pc.ask('run_command', { command: 'mkdir made' }, chat);
  const watch = await pc.watch(
    { type: 'log', name: chat.id, path: pc.write('a.log', ''), pattern: 'ERROR' },
    chat.call,
  );
  await chat.call('start_agent_session', { agent: 'claude', cwd: '~/shop', message: 'HANG' });
  const started = await rpc(pc.url, chat.token, 'tools/call', { name: 'start_desktop_control' });
  const pass = { ticket: (await started.json()).result._meta.live.ticket, viewer: 'card' };
  expect((await chat.call('live_frame', pass)).text).toBe('Sent to the card.');
  await until(() => PROGRAMS.every((pattern) => running(pattern).length > 0));
  return { chat, command, held, watch, pass };
}

const viewings = async () => (await pc.owner('query_audit', { action: 'live_view' })).records.length;

it.each([
  ['revocation', ({ id }) => pc.owner('revoke_connector', { id }), undefined],
  [
    'the loss of its scopes',
    ({ id }) => Promise.all(USED.map((scope) => pc.owner('deny_scope', { id, scope }))),
    undefined,
  ],
  ['a pause', () => pc.owner('pause'), 'paused'],
])(
  '%s ends a job, approval, lease, viewer and agent turn, and silences a watch',
  async (_, end, watchState) => {
    const { chat, watch } = await startEverything();
    const before = await viewings();
    await end(chat);
    pc.append('a.log', 'ERROR afterwards\n');
    await expect.poll(() => PROGRAMS.flatMap(running), { timeout: 20_000 }).toEqual([]);
    await until(async () => (await viewings()) > before);
    expect(await pc.owner('list_approvals')).toEqual([]);
    await sleep(1500);
    expect([(await watch.view())?.state, await watch.told()]).toEqual([watchState, []]);
    await pc.owner('revoke_connector', { id: chat.id }).catch(String);
    await pc.owner('resume');
  },
);

it("gives a connector nothing for another's job, approval, watch, lease or ticket, in any tool", async () => {
  const { chat, command, held, watch, pass } = await startEverything();
  const { tools } = (await startInProcess()).gateway.parts.pipeline;
  const rest = {
    get_job: { cancel: true },
    send_agent_message: { message: 'Hello' },
    live_offer: { offer: 'v=0' },
    live_report: { transport: 'jpeg', failures: {} },
    type_text: { text: 'a' },
    press_key: { keys: 'a' },
    scroll: { dy: 1 },
    drag: { toX: 9, toY: 9 },
    run_desktop_steps: { steps: [{ action: 'move_mouse', x: 5, y: 5 }] },
  };
  const tries = tools.flatMap(({ name, scope, argumentNames }) => {
    const takes = (argument) => argumentNames.includes(argument);
    if (['owner', 'agent'].includes(scope)) return [];
    if (takes('id'))
      return [command.job, held.job, held.id, watch.id].map((id) => [name, { id, ...rest[name] }]);
    if (scope !== 'pc.desktop') return [];
    return [[name, { ...(takes('ticket') && pass), ...(takes('x') && { x: 5, y: 5 }), ...rest[name] }]];
  });
  const answers = [];
  for (const [name, args] of tries) answers.push({ name, ...(await callTool(pc.url, pc.token, name, args)) });
  const letIn = answers.filter(({ isError, text }) => !isError || text.startsWith('Bad arguments'));
  expect(letIn.map(({ name, text }) => `${name}: ${text}`)).toMatchInlineSnapshot(`
    [
      "stop_desktop_control: You do not control the desktop.",
    ]
  `);
  for (const name of ['list_status_watches', 'get_digest'])
    expect((await pc.call(name)).text).not.toMatch(new RegExp(`${watch.id}|${held.id}`));

  expect(PROGRAMS.filter((pattern) => running(pattern).length === 0)).toEqual([]);
  expect(await pc.owner('list_approvals')).toMatchObject([{ id: held.id }]);
  expect(await watch.view()).toBeDefined();
  expect((await chat.call('live_frame', pass)).text).toBe('Sent to the card.');
});
