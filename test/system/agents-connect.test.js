// The real Claude Code and Codex, connected by `homeport agents connect`.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { startRig } from '../support/agents/rig.js';
import { until } from '../support/homeport.js';
import { asOwner, nextApproval, noneWaiting, waiting } from '../support/local-agent.js';

const SLOW_MS = 60_000;
const UNPROMPTED = {
  claude: ['-p', '--dangerously-skip-permissions'],
  codex: ['exec', '--skip-git-repo-check', '--dangerously-bypass-approvals-and-sandbox'],
};
const AGENTS = Object.keys(UNPROMPTED);
let pc, cwd, settingsBefore, connected;

const read = (name) => readFileSync(join(pc.home, name), 'utf8');
const has = (name) => existsSync(join(cwd, name));
const bypassing = (agent, prompt) => pc.run(agent, [...UNPROMPTED[agent], prompt], { cwd });
const presence = (value) => asOwner(pc, 'set_setting', { key: 'presence', value });
const isPresent = async () => (await asOwner(pc, 'get_presence')).data.atPc;

async function decide(decision, answers) {
  const approval = await nextApproval(pc, SLOW_MS);
  await asOwner(pc, decision, { id: approval.id, answers });
  return approval;
}

/** Does `work`, and gives what the model is then told of its tool call. */
async function resultOf(work) {
  const known = pc.model.results.length;
  await work();
  return until(() => pc.model.results[known], SLOW_MS);
}

async function doctorOn(name) {
  const report = JSON.parse((await pc.cli('doctor', '--json')).stdout);
  return (report.checks ?? report).find((check) => check.name === name);
}

beforeAll(async () => {
  pc = await startRig({ config: { presence: 'away' } });
  cwd = pc.project('shop');
  settingsBefore = read('.claude/settings.json');
  connected = (await pc.cli('agents', 'connect', '--statusline')).stdout;
}, 300_000);
afterEach(() => presence('away'));
afterAll(() => pc.close());

describe("Codex's trust", () => {
  it('is missing at first: the command runs, and connect and doctor say unprotected', async () => {
    pc.write('shop/unguarded', 'work');
    await bypassing('codex', 'RUN: unlink unguarded');
    expect(has('unguarded')).toBe(false);
    expect(connected).toContain('Codex is unprotected');
    expect((await doctorOn('Codex')).detail).toContain('unprotected');
  });

  it('once given in the terminal, is seen by doctor, and so is its going stale', async () => {
    const terminal = await pc.terminal('codex', ['--no-daemon'], { cwd, ready: /Hooks need review/ });
    await terminal.type('2');
    await until(() => read('.codex/config.toml').includes('user_prompt_submit'));
    await terminal.close();
    const trusted = read('.codex/config.toml');
    pc.write('.codex/config.toml', trusted.replace(/sha256:\w{4}/, 'sha256:0000'));
    expect((await doctorOn('Codex')).detail).toContain('unprotected');
    pc.write('.codex/config.toml', trusted);
    expect((await doctorOn('Codex')).status).toBe('ok');
  });
});

describe.each(AGENTS)('%s, with no permission prompts', (agent) => {
  it('does not run an rm that the owner rejects, and runs one that they approve', async () => {
    pc.write('shop/precious', 'work');
    const run = (decision) => Promise.all([bypassing(agent, 'RUN: rm precious'), decide(decision)]);
    expect(await resultOf(() => run('reject'))).toContain('The owner rejected it');
    expect(has('precious')).toBe(true);
    await run('approve');
    expect(has('precious')).toBe(false);
  });

  it('is not asked about a new log', async () => {
    await bypassing(agent, `RUN: ls > ${agent}.txt`);
    expect(has(`${agent}.txt`)).toBe(true);
  });

  it('does not run a held command when the gateway is lost', async () => {
    pc.write('shop/precious', 'work');
    const lose = () => nextApproval(pc, SLOW_MS).then(() => pc.stop('SIGKILL'));
    const result = await resultOf(() => Promise.all([bypassing(agent, 'RUN: rm precious'), lose()]));
    await pc.start();
    expect([result, has('precious')]).toEqual([expect.stringContaining('Homeport was lost'), true]);
  });

  it('is not taken for the owner when a script gives it a prompt', async () => {
    await presence('auto');
    await bypassing(agent, 'Hello');
    expect(await isPresent()).toBe(false);
  });
});

describe.each(AGENTS)('a turn of %s that Homeport runs', (agent) => {
  it('asks once for a destructive command, and its prompt is not presence', async () => {
    await presence('auto');
    pc.write('shop/old', 'work');
    const message = `${agent === 'codex' ? 'ESCALATE' : 'RUN'}: rm old`;
    await resultOf(async () => {
      await pc.call('start_agent_session', { agent, cwd, message });
      await decide('approve');
    });
    expect([has('old'), await waiting(pc), await isPresent()]).toEqual([false, [], false]);
  });
});

it('Codex is judged in the folder that its command names', async () => {
  pc.write('shop/sub/notes.txt', 'work');
  const call = 'TOOL: exec_command {"cmd":"echo > notes.txt","workdir":"sub"}';
  const [, { title }] = await Promise.all([bypassing('codex', call), decide('reject')]);
  expect([title, read('shop/sub/notes.txt')]).toEqual([`Run a command in ${cwd}/sub`, 'work']);
});

describe.each([
  ['claude', ['--permission-mode', 'default'], 'RUN', 'mcp__homeport__request_user_approval'],
  ['codex', [], 'ESCALATE', 'mcp__homeport.request_user_approval'],
])('%s in a terminal', (agent, args, prompted, askTool) => {
  let terminal;
  const turn = (line, meanwhile) => resultOf(() => terminal.type(line).then(meanwhile));
  beforeAll(async () => (terminal = await pc.terminal(agent, args, { cwd })), SLOW_MS);
  afterAll(() => terminal.close());

  it('asks the owner through the bridge, as its own session and with no prompt first', async () => {
    let asked;
    const result = await turn(`TOOL: ${askTool} {"question":"Ship?","options":["Now","Later"]}`, async () => {
      asked = await decide('approve', ['Later']);
    });
    expect(result).toContain('The owner answered: Later');
    const { sessions } = (await asOwner(pc, 'list_agent_sessions', { agent })).data;
    expect(asked.connector.id).toBe(`${agent}:${sessions[0].id}`);
    expect(JSON.stringify(pc.model.requests.at(-1))).toContain('notify_user');
  });

  it('notifies the owner with no prompt first', async () => {
    await turn(
      `TOOL: ${askTool.replace('request_user_approval', 'notify_user')} {"message":"${agent} is done"}`,
    );
    expect((await pc.cli('notifications')).stdout).toContain(`${agent} is done`);
  });

  it('has its permission prompt answered from afar', async () => {
    await turn(`${prompted}: touch no-${agent}`, () => decide('reject'));
    await turn(`${prompted}: touch yes-${agent}`, () => decide('approve'));
    expect([has(`no-${agent}`), has(`yes-${agent}`)]).toEqual([false, true]);
  });

  it('asks once for a command that is both held and prompted for', async () => {
    await turn(`${prompted}: rm yes-${agent}`, () => decide('approve'));
    expect(has(`yes-${agent}`)).toBe(false);
  });

  it('counts a typed prompt as presence, and not one that a chat sent', async () => {
    await presence('auto');
    await pc.stop();
    await pc.start();
    const [{ id }] = (await asOwner(pc, 'list_agent_sessions', { agent })).data.sessions;
    await resultOf(async () => {
      await pc.call('send_agent_message', { id, message: `${prompted}: touch relayed-${agent}` });
      await decide('approve');
    });
    expect([has(`relayed-${agent}`), await isPresent()]).toEqual([true, false]);
    await terminal.type('Hello');
    expect(await until(isPresent)).toBe(true);
  });
});

describe("Claude Code's own dialog", () => {
  let terminal;
  beforeAll(
    async () => (terminal = await pc.terminal('claude', ['--permission-mode', 'default'], { cwd })),
    SLOW_MS,
  );
  afterAll(() => terminal.close());

  it('follows an owner who leaves, and is withdrawn when answered in the terminal', async () => {
    await presence('home');
    await terminal.type('RUN: touch local');
    await terminal.shows(/Do you want to proceed/);
    expect(await waiting(pc)).toEqual([]);
    await presence('away');
    await nextApproval(pc);
    await resultOf(() => terminal.press('Enter'));
    expect([await noneWaiting(pc), has('local')]).toEqual([true, true]);
  });

  it('takes the answer to a question from homeport approve', async () => {
    const result = await resultOf(async () => {
      await terminal.type('ASK');
      const { id } = await nextApproval(pc);
      expect((await pc.cli('approvals')).stdout).toContain('- next: The coming one');
      await pc.cli('approve', id, 'next');
    });
    expect(result).toContain('"Which branch?"="next"');
    await terminal.shows(/context 1k of 1M/);
  });
});

it('a comment makes Claude Code ignore its settings, and doctor says so', async () => {
  const [path, sound] = [join(pc.home, '.claude/settings.json'), read('.claude/settings.json')];
  writeFileSync(path, `// Mine\n${sound}`);
  pc.write('shop/unguarded', 'work');
  await bypassing('claude', 'RUN: rm unguarded');
  const { detail } = await doctorOn('Claude Code');
  writeFileSync(path, sound);
  expect([has('unguarded'), detail]).toEqual([false, expect.stringMatching(/unprotected.*line 1/)]);
});

it('disconnect leaves no trace, though both agents have rewritten their files', async () => {
  await pc.cli('agents', 'disconnect');
  expect(read('.claude/settings.json')).toBe(settingsBefore);
  expect(read('.codex/config.toml')).not.toMatch(/homeport|hooks/);
  expect(JSON.parse(read('.claude/.claude.json')).mcpServers).toBeUndefined();
  expect(existsSync(join(pc.home, '.codex/hooks.json'))).toBe(false);
});
