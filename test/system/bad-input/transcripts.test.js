import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { ClaudeTranscript, CodexTranscript } from '../../support/agents/transcripts.js';
import { rounds } from '../../support/scale.js';
import { damaged, damagedJson } from './damage.js';
import { faultsOf, insist, TIME_LIMIT } from './fuzz.js';
import { SECRET_LINES } from './samples.js';
import { startTarget } from './target.js';

const ID = '3f9c2a1b-0000-4000-8000-000000000001';
const PLANTED = 'A secret follows';
const CALLS = {
  read_agent_session: { id: ID },
  list_agent_sessions: {},
  search_agent_sessions: { query: 'cart token password' },
  get_agent_usage: { period: 'all', by: 'day' },
};

let pc, connector;
beforeAll(async () => {
  pc = await startTarget();
  connector = await pc.connect(['pc.agents']);
});
afterAll(() => pc.close());

const limits = { primary: { used_percent: 12, window_minutes: 300, resets_at: 4e9 } };
const plan = { todos: [{ content: 'Pay', status: 'in_progress' }] };
const WRITERS = {
  claude: (options) =>
    new ClaudeTranscript(pc.home, options)
      .user('Fix the cart')
      .call('Bash', { command: 'npm test' }, { says: PLANTED })
      .result(PLANTED, { failed: true })
      .call('TodoWrite', plan)
      .result('ok')
      .attach({ type: 'queued_command', prompt: 'And the total' })
      .title(PLANTED)
      .reply(PLANTED),
  codex: (options) =>
    new CodexTranscript(pc.home, options)
      .user('Fix the cart')
      .run(PLANTED, PLANTED)
      .reply(PLANTED, { limits }),
  'older codex': (options) => WRITERS.codex({ ...options, legacy: true }),
};

it.for(Object.keys(WRITERS))('a damaged transcript of %s harms no answer', TIME_LIMIT, async (agent) => {
  const sample = WRITERS[agent]({ id: ID, cwd: `${pc.home}/projects/shop` });
  const whole = sample.take();
  const records = whole
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const written = (all) => all.map((record) => `${JSON.stringify(record)}\n`).join('');
  const fields = { weight: 4, arbitrary: damagedJson([records], 20).map(written) };
  const cases = fc.tuple(fc.oneof(fields, damaged([whole])), fc.constantFrom(...SECRET_LINES));
  const path = sample.path.slice(pc.home.length);

  const faults = await faultsOf(`${agent} transcripts`, cases, rounds(25, 250), async ([content, secret]) => {
    rmSync(sample.path, { force: true });
    pc.write(path, content.replaceAll(`"${PLANTED}"`, JSON.stringify(secret)));
    for (const [tool, args] of Object.entries(CALLS)) {
      const { text, isError } = await connector.call(tool, args);
      insist(!isError || tool === 'read_agent_session', `${tool} failed: ${text}`);
      insist(
        !/\bundefined\b|\[object |Invalid Date|it cannot be read/.test(text),
        `Nonsense from ${tool}: ${text}`,
      );
    }
    const { text, data } = await pc.owner('check_agent_transcripts');
    insist(!/cannot be read/.test(text + JSON.stringify(data)), `The reader threw: ${text}`);
  });
  rmSync(sample.path);
  expect([...faults, ...pc.harm()]).toEqual([]);
});
