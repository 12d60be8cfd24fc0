// The session index, beside ripgrep and ccusage on the same transcripts.
import { deepStrictEqual, match } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { rgPath } from '@vscode/ripgrep';
import { ClaudeTranscript } from '../support/agents/transcripts.js';
import { Homeport } from '../support/homeport.js';
import { SERVERS } from './servers.js';
import { RARE_WORD, writeSessions } from './session-corpus.js';
import { extraMemory, output, race, row } from './timing.js';

const FEW = { samples: 5, warm: 1 };
const SOME = { samples: 30, warm: 20 };

async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** Its native program, without the Node wrapper that would count against it. */
function ccusageFor(home) {
  const program = join(process.env.USAGE_PEER, `@ccusage/ccusage-linux-${process.arch}/bin/ccusage`);
  chmodSync(program, 0o755);
  const env = { HOME: home, CLAUDE_CONFIG_DIR: join(home, '.claude') };
  return () => output(program, ['claude', 'daily', '--json', '--offline'], { env });
}

/** A call that outlasts a chat's patience becomes a job, which is waited for as a chat would. */
async function answered(server, tool, args) {
  let text = await server.call(tool, args);
  for (let id; (id = /^job (\w+): \w+ is still running/.exec(text)?.[1]);)
    text = await server.call('get_job', { id });
  return text;
}

async function firstIndex(server, label, peerMs) {
  let [indexMs, slowest, isDone] = [0, 0, false];
  const other = () => server.call('list_directory', { path: 'code' });
  await other();
  const others = (async () => {
    for (; !isDone; await sleep(50)) slowest = Math.max(slowest, await timed(other));
  })();
  const memory = await extraMemory(server, async () => {
    indexMs = await timed(async () =>
      match(await answered(server, 'list_agent_sessions', {}), / sessions: /),
    );
  });
  isDone = true;
  await others;
  row(`First index, ${label}`, { Homeport: indexMs, ccusage: peerMs }, 'ms', [
    '6× ccusage',
    indexMs <= 6 * peerMs,
  ]);
  row('Extra memory meanwhile', { Homeport: memory }, 'MB', ['150 MB', memory < 150]);
  row('Slowest other call meanwhile', { Homeport: slowest }, 'ms');
}

async function warmCalls(pc, server, count, largest) {
  const alone = async (work, tool, args, expected, most) => {
    const times = await race({ Homeport: () => server.call(tool, args) }, expected, SOME);
    row(work, times, 'ms', most && [`${most} ms`, times.Homeport < most]);
  };
  const ripgrep = () => output(rgPath, ['-l', '-F', RARE_WORD, join(pc.home, '.claude/projects')]);
  const rare = {
    ...(await race(
      { Homeport: () => server.call('search_agent_sessions', { query: RARE_WORD }) },
      new RegExp(`^${count / 100} sessions`),
      SOME,
    )),
    ...(await race({ ripgrep }, /jsonl/, { samples: 3, warm: 0 })),
  };
  row('Search for a rare word', rare, 'ms', ['0.2× ripgrep', rare.Homeport <= 0.2 * rare.ripgrep]);
  await alone('Search for "the"', 'search_agent_sessions', { query: 'the' }, /sessions match/, 50);
  await alone(
    'Search for three common words',
    'search_agent_sessions',
    { query: 'cart price error' },
    /sessions match/,
  );
  await alone('`list_agent_sessions`', 'list_agent_sessions', {}, / sessions: /, 20);
  await alone('`read_agent_session`, the largest', 'read_agent_session', { id: largest.id }, /assistant/);
  await alone('`list_projects`, 15 repositories', 'list_projects', {}, /clean/);

  let serial = 0;
  const fresh = () => {
    largest.turn(`freshword${++serial}`).save();
    return server.call('search_agent_sessions', { query: `freshword${serial}` });
  };
  const found = await race({ Homeport: fresh }, /^1 session matches/, SOME);
  row('From a new message to finding it', found, 'ms', ['1 s', found.Homeport < 1000]);

  const long = new ClaudeTranscript(pc.home, { cwd: largest.cwd });
  for (let turn = 0; turn < 5000; turn++) long.turn(`question ${turn}`, 'An answer. '.repeat(40));
  const open = () => server.call('read_agent_session', { id: long.id, limit: 50 });
  long.save();
  const openMs = await timed(open);
  row('A new session of 10,000 messages, first read', { Homeport: openMs }, 'ms', ['300 ms', openMs < 300]);
  row('The same, read again', await race({ Homeport: open }, /#10000/, SOME), 'ms');
}

export async function agentSessions(count) {
  const pc = await new Homeport({
    config: { limits: { callsPerMinute: 100_000_000 } },
  }).start();
  pc.accessToken = (await pc.connect(['pc.observe', 'pc.agents'])).token;
  await pc.stop();
  const { spent, bytes, largest } = writeSessions(pc.home, count);
  for (let index = 0; index < 25; index++) {
    const cwd = join(pc.home, `code/project-${index}`);
    mkdirSync(cwd, { recursive: true });
    execFileSync('git', ['init', '-q'], { cwd, env: pc.env });
  }
  execFileSync('sync', ['-f', pc.home]);
  const ccusage = ccusageFor(pc.home);
  const { totals } = JSON.parse(await ccusage());
  const peer = await race({ ccusage }, /totals/, { samples: 3, warm: 0 });

  const server = await SERVERS.Homeport(pc);
  await firstIndex(
    server,
    `${count.toLocaleString('en')} sessions, ${Math.round(bytes / 1e6)} MB`,
    peer.ccusage,
  );
  const usage = () => answered(server, 'get_agent_usage', { period: 'all', by: 'day' });
  row('`get_agent_usage`, first call', { Homeport: await timed(usage) }, 'ms');
  const times = { ...(await race({ Homeport: usage }, /tokens in all/, SOME)), ...peer };
  const { input, output: written, cacheRead, cacheWrite } = (await pc.json('sessions', 'usage', 'all')).total;
  const theirs = [
    totals.inputTokens,
    totals.outputTokens,
    totals.cacheReadTokens,
    totals.cacheCreationTokens,
  ];
  for (const sums of [[input, written, cacheRead, cacheWrite], theirs])
    deepStrictEqual(sums, Object.values(spent));
  row('`get_agent_usage`, equal totals', times, 'ms', [
    '0.1× ccusage',
    times.Homeport <= 0.1 * times.ccusage,
  ]);
  await warmCalls(pc, server, count, largest);

  const command = { Homeport: async () => (await pc.cli('sessions', RARE_WORD)).stdout };
  row('`homeport sessions WORD`', await race(command, /sessions match/, FEW), 'ms');
  await server.stop();
  row('The same with no gateway', await race(command, /sessions match/, FEW), 'ms');
  row('The index on disk', { Homeport: statSync(join(pc.state, 'sessions.db')).size / 2 ** 20 }, 'MB');
  rmSync(pc.root, { recursive: true });
}
