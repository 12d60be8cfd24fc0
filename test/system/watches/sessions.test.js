// Transcripts are written here. The real agents are in wakes.test.js.
import { mkdirSync, rmSync } from 'node:fs';
import { beforeAll, expect, it } from 'vitest';
import { callGateway } from '../../../connector/control/client.ts';
import { receiptFile } from '../../../connector/state/connected-agents.ts';
import { ClaudeTranscript, CodexTranscript } from '../../support/agents/transcripts.js';
import { until } from '../../support/homeport.js';
import { startWatching, WATCHER_SCOPES } from '../../support/watches.js';

let pc;
beforeAll(async () => {
  pc = await startWatching({ scopes: [...WATCHER_SCOPES, 'pc.agents'] });
  mkdirSync(pc.path('shop'));
});

const session = (Kind = ClaudeTranscript, options = {}) =>
  new Kind(pc.home, { cwd: pc.path('shop'), ...options });

/** Dates the next line this long ago. */
function at(transcript, agoMs = 0) {
  transcript.time = Date.now() - agoMs - 1000;
  return transcript;
}

it.for([ClaudeTranscript, CodexTranscript])(
  'tells when a turn finishes, with its last words (%#)',
  async (Kind) => {
    const one = session(Kind).turn('an old turn').user('fix the cart').save();
    const watch = await pc.watch({ type: 'session', name: Kind.name, session: one.id });
    at(one).reply('The cart adds up now.').save();
    expect(await watch.next()).toMatch(
      /^(Claude Code|Codex) "an old turn" in ~\/shop finished after 10 min\.\nThe cart adds up now\.$/,
    );
    expect(await watch.told()).toHaveLength(1);
  },
);

it('tells when a turn waits for the owner, goes on, and is killed', async () => {
  const agent = pc.script('read go');
  const one = at(session()).user('deploy').save().open('busy', { pid: agent.pid });
  const watch = await pc.watch({ type: 'session', name: 'deploy', session: one.id });
  one.open('waiting', { pid: agent.pid, waitingFor: 'permission' });
  expect(await watch.next()).toMatch(/waits for permission\.$/);
  one.open('busy', { pid: agent.pid });
  expect(await watch.next()).toMatch(/is at work again\.$/);
  agent.go();
  expect(await watch.next()).toMatch(/was closed or killed in the middle of a turn/);
});

it('tells when a turn stalls', async () => {
  const one = at(session())
    .user('think')
    .save()
    .open('busy', { pid: pc.script('read go').pid });
  const watch = await pc.watch({
    type: 'session',
    name: 'think',
    session: one.id,
    when: 'stalls',
    minutes: 0.03,
  });
  expect(await watch.next()).toMatch(/may have stalled/);
});

it('reports long turns by default while agents are connected, also across a restart, and no short one', async () => {
  const link = async (isConnected) => {
    if (isConnected) pc.write(receiptFile('.homeport', 'claude'), '{}');
    else rmSync(receiptFile(pc.state, 'claude'));
    await pc.owner('note_agents_connected');
  };
  const standing = async () =>
    (await pc.owner('list_status_watches')).filter(({ name }) => name === 'Agents');
  await link(true);
  expect((await until(async () => (await standing())[0])).watching).toBe(
    'a turn of 2 min or more in any session to finish, fail or stall',
  );
  at(session(), 0).turn('short').save();
  const outside = at(session(ClaudeTranscript, { cwd: pc.root }), 600_000).user('unshared');
  at(outside).reply('Done.').save();
  await pc.stop();
  const long = at(session(), 300_000).user('long');
  at(long).reply('All green.').save();
  await pc.start();
  expect(await until(async () => (await pc.told('Agents'))[0])).toMatch(
    /"long" .* finished after 5 min\.\nAll green\.$/,
  );
  await pc.stop();
  await pc.start();
  expect([(await standing()).length, (await pc.told('Agents')).length]).toEqual([1, 1]);
  await link(false);
  await until(async () => (await standing()).length === 0);
});

it('lets a connector wake only with pc.agents, and an agent only itself', async () => {
  const [own, other] = [session().turn('mine').save(), session().turn('theirs').save()];
  const args = { type: 'file', path: 'flag', when: 'appears' };
  const plain = await pc.connect(WATCHER_SCOPES);
  expect((await plain.call('create_status_watch', { ...args, wake: own.id })).text).toMatch(
    /needs the pc\.agents scope/,
  );
  expect((await plain.call('create_status_watch', { type: 'session' })).text).toMatch(
    /needs the pc\.agents scope/,
  );
  const asAgent = async (tool, given) =>
    (await callGateway(pc.state, tool, given, { from: { agent: 'claude', session: own.id } })).text;
  expect(await asAgent('create_status_watch', { ...args, wake: other.id })).toMatch(
    /^An agent can wake only itself/,
  );
  expect(await asAgent('create_status_watch', { ...args, wake: 'self' })).toContain(`wake session ${own.id}`);
  expect(await asAgent('list_status_watches', {})).toMatch(/^1 watch\./);
});

it('tells an agent that another session has finished, but not what it said', async () => {
  const [own, other] = [session().turn('mine').save(), session().user('theirs').save()];
  const asAgent = (tool, args) =>
    callGateway(pc.state, tool, args, { from: { agent: 'claude', session: own.id } });
  const watch = await pc.watch({ type: 'session', name: 'neighbour', session: other.id }, asAgent);
  at(other).reply('Private words.').save();
  expect(await watch.next()).toMatch(/finished after 10 min\.$/);
});
