import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { callGateway } from '../../../../connector/control/client.ts';
import { ClaudeTranscript, CodexTranscript } from '../../../support/agents/transcripts.js';
import { Homeport } from '../../../support/homeport.js';

let pc;
beforeAll(async () => {
  pc = await new Homeport().start();
});

const claude = (options) => new ClaudeTranscript(pc.home, { ...options });
const codex = (options) => new CodexTranscript(pc.home, { ...options });
const call = (tool, args) => callGateway(pc.state, tool, args);
const read = async ({ id }) => (await call('read_agent_session', { id, limit: 500 })).data;
const said = async (session) => (await read(session)).entries.map(({ role, text }) => `${role}: ${text}`);
const spent = async ({ id }) => (await call('get_agent_usage', { id })).data.total;

/** A Zstandard frame of stored blocks. */
function zstd(bytes) {
  const blocks = [];
  for (let at = 0; at < bytes.length; at += 500) {
    const block = bytes.subarray(at, at + 500);
    const header = Buffer.alloc(3);
    header.writeUIntLE(block.length * 8 + Number(at + 500 >= bytes.length), 0, 3);
    blocks.push(header, block);
  }
  return Buffer.concat([Buffer.from('28b52ffd0058', 'hex'), ...blocks]);
}

describe('tokens', () => {
  it("counts a reply's lines as one, with the largest output, even if they come one by one", async () => {
    const session = claude().user('go');
    for (const output of [9, 9, 159]) {
      session.reply('part', { id: 'msg_streamed', usage: { output_tokens: output } }).save();
      expect(await spent(session)).toMatchObject({ input: 10, output });
    }
  });

  it('counts a reply that a fork copied once, and for the fork once the original is gone', async () => {
    const original = claude().turn('first', 'one', { id: 'msg_copied' }).save();
    await spent(original);
    const fork = claude().turn('first', 'one', { id: 'msg_copied' }).turn('second').save();
    expect([await spent(original), await spent(fork)]).toMatchObject([{ output: 40 }, { output: 40 }]);
    rmSync(original.path);
    expect(await spent(fork)).toMatchObject({ output: 80 });
  });

  it("leaves out the counts that an older Codex fork replays, but not a stranger's equal ones", async () => {
    const hundred = { input: 100, output: 0 };
    const parent = codex({ legacy: true }).turn('first', 'one', hundred).save();
    await spent(parent);
    const fork = codex({ legacy: true, meta: { forked_from_id: parent.id }, time: parent.time + 9000 });
    fork.turn('first', 'one', hundred).turn('second', 'two', { input: 50, output: 0 }).save();
    const stranger = codex({ legacy: true }).turn('first', 'one', hundred).save();
    const inputs = await Promise.all([parent, fork, stranger].map(async (one) => (await spent(one)).input));
    expect(inputs).toEqual([100, 50, 100]);
  });

  it('takes the context from the last message iteration, and from a compaction after it', async () => {
    const step = (type, cached) => ({
      type,
      input_tokens: 2,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: 1226,
    });
    const iterations = [step('message', 492_136), step('advisor_message', 9), step('message', 493_362)];
    const session = claude()
      .turn('go', 'ok', { usage: { cache_read_input_tokens: 985_498, iterations } })
      .save();
    expect((await read(session)).session.contextTokens).toBe(494_590);
    session
      .row({ type: 'system', subtype: 'compact_boundary', compactMetadata: { postTokens: 22_000 } })
      .save();
    expect((await read(session)).session.contextTokens).toBe(22_000);
  });

  it("adds a subagent's tokens to its session, and takes Codex's cached tokens out of its input", async () => {
    const parent = codex().turn('go', 'ok', { input: 1000, cached: 800 }).save();
    codex({ meta: { parent_thread_id: parent.id } })
      .turn('help', 'ok', { input: 500 })
      .save();
    expect(await spent(parent)).toMatchObject({ input: 700, cacheRead: 800, output: 100 });
  });

  it('counts and finds a subagent whose parent is gone, off the list', async () => {
    const parent = claude().turn('go').save();
    claude({ parent }).turn('look for okapis').save();
    expect(await spent(parent)).toMatchObject({ output: 80 });
    rmSync(parent.path);
    expect(await spent(parent)).toMatchObject({ output: 40 });
    expect((await call('search_agent_sessions', { query: 'okapi' })).data.sessions).toMatchObject([
      { id: parent.id, archived: true, problem: expect.stringContaining('gone') },
    ]);
  });
});

describe('messages', () => {
  it('splits at line feeds only, and loses no more than a damaged line', async () => {
    const session = claude().user('before\u2028after').add('{"type":"user","mess').reply('fine').save();
    expect(await said(session)).toEqual(['user: before\u2028after', 'assistant: fine']);
    expect((await read(session)).session.problem).toBe('it has 1 damaged line');
  });

  it('reads on past a field of the wrong type', async () => {
    const odd = { toString: 1 };
    const session = claude()
      .user('go')
      .call(odd, { command: [odd] })
      .add({ type: odd })
      .reply('still here');
    expect((await said(session.save())).at(-1)).toBe('assistant: still here');
  });

  it('takes the folder from the first record that names one', async () => {
    const session = claude({ cwd: `${pc.home}/data-discovery` })
      .title('No folder yet')
      .turn('go');
    Object.assign(session, { cwd: '/elsewhere' }).turn('on').save();
    expect((await read(session)).session.project).toBe('~/data-discovery');
  });

  it('shows a prompt typed during a tool call once, in order, and all that follows an attachment', async () => {
    const session = claude().user('build').attach({ type: 'date' }).call('Bash', { command: 'make' });
    session.add({ type: 'queue-operation', operation: 'enqueue', content: 'and test' }).result('OUTPUT');
    session.attach({ type: 'queued_command', prompt: 'and test' }).reply('Both done.').save();
    expect(await said(session)).toEqual([
      'user: build',
      'tool: make',
      'user: and test',
      'assistant: Both done.',
    ]);
  });

  it("shows a peer's message, and nothing that was injected in the user's name", async () => {
    const wrapped = 'Another Claude session sent a message:\none\n\ntwo\n\nThis came from another session.';
    const session = claude().user(wrapped, { isMeta: true, origin: { kind: 'peer' } });
    session.user('a skill', { isMeta: true }).user('a summary', { isCompactSummary: true });
    session
      .user('<local-command-stdout>OUTPUT</local-command-stdout>')
      .user('<bash-stdout>OUTPUT</bash-stdout>');
    session.user([
      { type: 'text', text: '<ide_selection>code</ide_selection>' },
      { type: 'image' },
      { type: 'text', text: 'why?' },
    ]);
    expect(await said(session.save())).toEqual(['peer: one\n\ntwo', 'user: [image]\nwhy?']);
  });

  it('keeps a prompt that shares its block with a reminder', async () => {
    const reminder = '<system-reminder>a file with </system-reminder> in it</system-reminder>';
    expect(await said(claude().user(reminder).user(`${reminder}\n\nShip it`).save())).toEqual([
      'user: Ship it',
    ]);
  });

  it('makes a title of the first prompt, without the label of a relayed one', async () => {
    const session = codex().turn('[Homeport: from the owner. #a1b2c3]\nShip it').save();
    expect((await read(session)).session.title).toBe('Ship it');
  });

  it('says where the user went back to an earlier point', async () => {
    const session = claude().turn('one');
    const { last } = session;
    Object.assign(session.turn('two'), { last }).user('two, reworded').save();
    expect((await said(session))[4]).toMatch(/^note: .* before entry 3/);
  });

  it.each([false, true])('reads Codex with legacy history %s, without injected text', async (legacy) => {
    const injected = { type: 'message', role: 'user', content: [{ text: '<environment_context>' }] };
    const session = codex({ legacy }).row('response_item', injected).user('fix it');
    session.run('make', 'OUTPUT', 'Process exited with code 2').reply('It fails.').save();
    expect(await said(session)).toEqual(['user: fix it', 'tool: make', 'assistant: It fails.']);
    expect((await read(session)).entries[1].outcome).toBe('failed');
  });

  it("gives a Codex fork its parent's history up to the fork, and none of its tokens", async () => {
    const parent = codex().turn('shared', 'yes');
    const { id, ordinal } = parent;
    parent.turn('later').save();
    const meta = { forked_from_id: id, history_base: { thread_id: id, end_ordinal_exclusive: ordinal } };
    const fork = codex({ meta, ordinal }).turn('own', 'ok').save();
    expect(await said(fork)).toEqual(['user: shared', 'assistant: yes', 'user: own', 'assistant: ok']);
    expect(await spent(fork)).toMatchObject({ output: 50 });
  });

  it('keeps a session that Codex has compressed', async () => {
    const session = codex().turn('old '.repeat(400), 'kept').save();
    const before = [await said(session), await spent(session)];
    writeFileSync(`${session.path}.zst`, zstd(readFileSync(session.path)));
    rmSync(session.path);
    expect([await said(session), await spent(session)]).toEqual(before);
  });

  it('reads the outcome of a long result without showing it', async () => {
    const output = 'x "is_error":true Z '.repeat(300);
    const session = claude().user('go').call('Bash', { command: 'a' }).result(output);
    session.call('Bash', { command: 'b' }).result(output, { failed: true });
    session.call('Bash', { command: 'c' }).result(output, { backgroundTaskId: 'b1' }).open('busy').save();
    const { entries, session: row } = await read(session);
    expect(entries.map(({ outcome }) => outcome)).toEqual([undefined, 'done', 'failed', 'done']);
    expect(row.tasks).toMatchObject([{ kind: 'command', description: 'c' }]);
  });
});

describe('files', () => {
  const SAVED_AS = {
    'a byte order mark': (text) => `\ufeff${text}`,
    'CRLF and blank lines': (text) => text.replaceAll('\n', '\r\n\r\n'),
    'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    'NULs left by a crash': (text) => text.replace('\n', `\n${'\0'.repeat(100)}`),
    'no final line feed': (text) => text.trimEnd(),
  };
  it.each(Object.entries(SAVED_AS))('reads a transcript with %s', async (_name, save) => {
    const session = claude().save();
    writeFileSync(session.path, save(session.turn('ਊ上 café', 'ok').take()));
    expect(await said(session)).toEqual(['user: ਊ上 café', 'assistant: ok']);
  });

  it('gives the same conversation wherever the writes are cut', async () => {
    const compose = (session) => {
      for (let turn = 0; turn < 8; turn++)
        session
          .user(`問 ${turn}`)
          .call('Bash', { command: 'ls' })
          .result('x'.repeat(2000))
          .reply('é'.repeat(5000));
      return Buffer.from(session.take());
    };
    const outline = async (one) => [
      (await read(one)).entries,
      (await read(one)).session.turn,
      await spent(one),
    ];
    const whole = claude({ time: 1e12 }).save();
    writeFileSync(whole.path, compose(whole));
    const expected = await outline(whole);
    const property = fc.asyncProperty(
      fc.array(fc.nat(110_000), { minLength: 3, maxLength: 6 }),
      async (cuts) => {
        const session = claude({ time: 1e12 }).save();
        const bytes = compose(session);
        const ends = [...cuts.sort((a, b) => a - b), bytes.length];
        for (const [index, end] of ends.entries()) {
          appendFileSync(session.path, bytes.subarray(ends[index - 1] ?? 0, end));
          await call('list_agent_sessions', {});
        }
        expect(await outline(session)).toEqual(expected);
      },
    );
    await fc.assert(property, { numRuns: 4 });
  });

  it('follows a transcript that is rewritten, longer or shorter, and one that is deleted', async () => {
    const found = async (query) => (await call('search_agent_sessions', { query })).data.sessions.length;
    const session = claude().turn('aardvark').save();
    expect(await found('aardvark')).toBe(1);
    for (const prompt of ['buffalo herds crossing', 'yak']) {
      truncateSync(session.path);
      expect(await said(session.turn(prompt).save())).toEqual([`user: ${prompt}`, 'assistant: Done.']);
      expect(await spent(session)).toMatchObject({ output: 40 });
    }
    rmSync(session.path);
    expect(await found('aardvark buffalo yak')).toBe(0);
  });

  it('reports a format that it does not know, and never calls it empty or free', async () => {
    const id = randomUUID();
    const alien = pc.write(`.claude/projects/x/${id}.jsonl`, '{"kind":"turn","speaker":"user"}\n');
    const uncounted = claude()
      .turn('go', 'ok', { usage: { input_tokens: undefined } })
      .save();
    const mute = codex().user('go').event('task_complete', { last_agent_message: 'unseen' }).save();
    expect(await call('read_agent_session', { id })).toMatchObject({
      isError: true,
      text: expect.stringContaining('known format'),
    });
    expect((await call('get_agent_usage', { id: uncounted.id })).text).toMatch(
      /^No tokens could be counted.*Not fully/s,
    );
    expect((await call('read_agent_session', { id: mute.id })).text).toContain(
      '1 message in an unknown format',
    );
    for (const tool of ['list_agent_sessions', 'list_projects'])
      expect((await call(tool, {})).text).toContain(
        'Not fully understood: 1 Codex transcript (version 0.177.4)',
      );
    for (const path of [alien, uncounted.path, mute.path]) rmSync(path);
    expect((await call('list_agent_sessions', {})).text).not.toContain('Codex transcript');
  });
});
