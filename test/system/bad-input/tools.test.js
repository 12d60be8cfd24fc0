// Every tool's arguments. Nothing is approved, and the owner calls only the tools that nobody else can.
import { mkdirSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import * as z from 'zod';
import { within } from '../../../connector/calls/within.ts';
import { buildParts } from '../../../connector/parts.ts';
import { currentAccount } from '../../../connector/state/state-folder.ts';
import { jobWatch } from '../../../connector/tools/watches/types/job.ts';
import { WATCH_TYPES } from '../../../connector/tools/watches/types/all.ts';
import { SCOPES } from '../../../policy/scopes.ts';
import { ClaudeTranscript, CodexTranscript } from '../../support/agents/transcripts.js';
import { Homeport } from '../../support/homeport.js';
import { rounds } from '../../support/scale.js';
import { argumentsOf } from './arguments.js';
import { faultsOf, insist, TIME_LIMIT } from './fuzz.js';
import { SECRET_LINES } from './samples.js';
import { startTarget } from './target.js';

function definitions() {
  const { env, home, state } = new Homeport();
  mkdirSync(state);
  const parts = buildParts(currentAccount(env, home));
  parts.close();
  return { tools: parts.pipeline.tools, settings: parts.settings.entries.map(([key]) => key) };
}

const { tools, settings } = definitions();
const ofScope = (...scopes) => tools.filter(({ scope }) => scopes.includes(scope));
/** A tool with more arguments has more to go wrong. */
const share = (schema) => 1 + Math.min(4, Object.keys(schema.shape).length * 2) * rounds(3, 20);

async function startWithSessions() {
  const pc = await startTarget();
  const sessions = [ClaudeTranscript, CodexTranscript].map((Transcript) =>
    new Transcript(pc.home, { cwd: `${pc.home}/projects/shop` }).turn(...SECRET_LINES.slice(0, 2)).save(),
  );
  pc.known = [[/^(?:id|session|wake)$/, sessions.map(({ id }) => id)]];
  return pc;
}

describe("a connector's call", TIME_LIMIT, () => {
  let pc;
  beforeAll(async () => (pc = await startWithSessions()) && (() => pc.close()));

  async function fuzz(name, tool, cases, count) {
    const connector = await pc.connect(SCOPES);
    const faults = await faultsOf(
      name,
      cases,
      count,
      async (args) => {
        const { text } = await connector.call(tool, args);
        if (text.includes('waits for approval')) await pc.rejectAll();
        const [, id] = /^Watch (\w+) waits/.exec(text) ?? [];
        if (id)
          await connector
            .call('list_status_watches')
            .finally(() => connector.call('remove_status_watch', { id }));
        insist(Buffer.byteLength(text) <= 100_000, 'The answer is too long');
      },
      4,
    );
    await pc.owner('revoke_connector', { id: connector.id });
    return [...faults, ...pc.harm()];
  }

  it.for(ofScope(...SCOPES, 'any'))('of $name is answered or refused', async ({ name, schema }) => {
    const count = name === 'run_safe_command' ? rounds(100, 2000) : share(schema);
    expect(await fuzz(name, name, argumentsOf(schema, pc.known), count)).toEqual([]);
  });

  // The tool's own schema is loose, and each type has a strict one.
  it.for([...WATCH_TYPES, jobWatch])('for a $name watch is answered or refused', async (type) => {
    const [tool, fixed] =
      type === jobWatch ? ['watch_job', { name: 'job' }] : ['create_status_watch', { type: type.name }];
    const schema = z.object(type.input);
    const known = [[/^url$/, ['http://127.0.0.1:9/health?a=1']], ...pc.known];
    const cases = argumentsOf(schema, known).map((args) => ({ ...args, ...fixed }));
    expect(await fuzz(`${type.name} watch`, tool, cases, share(schema))).toEqual([]);
  });
});

describe("an agent's call", TIME_LIMIT, () => {
  let pc;
  beforeAll(async () => (pc = await startWithSessions()) && (() => pc.close()));

  it.for(ofScope('agent'))('of $name is answered or refused', async ({ name, schema }) => {
    const known = [
      [/^tool$/, ['Bash', 'AskUserQuestion', 'ExitPlanMode', 'Write', 'apply_patch']],
      ...pc.known,
    ];
    const faults = await faultsOf(name, argumentsOf(schema, known), share(schema), async (args) => {
      const reply = pc.agent(name, args, name);
      while (!(await within(20, reply))) await pc.rejectAll();
    });
    expect([...faults, ...pc.harm()]).toEqual([]);
  });
});

// On a PC of its own, where no connector calls: so nothing waits that could be approved.
describe("the owner's call", TIME_LIMIT, () => {
  let pc;
  beforeAll(async () => void (pc = await startWithSessions()));
  afterAll(() => pc.close());

  const fuzzed = ofScope('owner').filter(({ name }) => name !== 'stop_gateway');
  it.for(fuzzed)('of $name is answered or refused', async ({ name, schema }) => {
    const { id } = await pc.connect(['pc.observe']);
    const known = [
      [/^id$/, [id, ...pc.known[0][1]]],
      [/^key$/, settings],
      [/^value$/, ['1', '5000', 'true', 'a,b', '["~"]', 'away', '~/logs', 'Europe/Paris']],
    ];
    const faults = await faultsOf(name, argumentsOf(schema, known), share(schema), async (args) => {
      const { isError } = await pc.owner(name, args);
      if (isError || !/^(?:set_setting|add_folder|remove_folder)$/.test(name)) return;
      await pc.owner('set_setting', { key: args.key ?? 'folders' });
    });
    expect([...faults, ...pc.harm()]).toEqual([]);
  });
});

it('leaves no tool out', () => {
  expect(ofScope(...SCOPES, 'any', 'agent', 'owner')).toEqual(tools);
});
