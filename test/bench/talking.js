// Messages to the real Claude Code and Codex, which answer from the mock model.
import { startRig } from '../support/agents/rig.js';
import { idIn, stepsOn } from '../support/agents/steps.js';
import { median, race, row } from './timing.js';

const ROUNDS = 5;
const AGENTS = {
  claude: { name: 'Claude Code', alone: ['-p'], terminal: ['--permission-mode', 'default'] },
  codex: { name: 'Codex', alone: ['exec', '--skip-git-repo-check'], terminal: [] },
};

async function measure(pc, agent, { name, alone, terminal: flags }) {
  const on = stepsOn(pc);
  const [cwd, open] = [pc.project(`${agent}-closed`), pc.project(`${agent}-open`)];
  const times = { start: [], resume: [], interrupt: [], open: [], alone: [] };
  const timed = async (work, expected, run) => {
    const startedAt = performance.now();
    const reply = await run();
    times[work].push(performance.now() - startedAt);
    if (!expected.test(reply.text ?? reply.stdout)) throw new Error(`${work}: ${JSON.stringify(reply)}`);
    return reply;
  };
  const terminal = await pc.terminal(agent, flags, { cwd: open });
  await terminal.type('hello');
  const openId = await on.idOf(`${agent}-open`);
  for (let round = 0; round < ROUNDS; round++) {
    const message = `message ${round}`;
    const id = idIn(
      await timed('start', /^Started/, () => pc.call('start_agent_session', { agent, cwd, message })),
    );
    await on.reaches(id, 'closed');
    await timed('resume', /Resumed/, () => on.send(id, message));
    await on.reaches(id, 'closed');
    await on.send(id, 'HANG');
    await timed('interrupt', /Interrupted/, () => pc.call('interrupt_agent_session', { id }));
    await timed('alone', /Done/, () => pc.run(agent, [...alone, message], { cwd }));
    await on.reaches(openId, 'idle');
    await timed('open', /confirmed/, () => on.send(openId, message));
  }
  const beside = { [`one turn of \`${agent} ${alone[0]}\``]: median(times.alone) };
  row(`${name}: start a session`, { Homeport: median(times.start), ...beside }, 'ms');
  row(`${name}: resume a session`, { Homeport: median(times.resume), ...beside }, 'ms');
  row(`${name}: a message into a terminal, confirmed`, { Homeport: median(times.open) }, 'ms');
  row(`${name}: interrupt a turn`, { Homeport: median(times.interrupt) }, 'ms');
}

export async function talking() {
  const pc = await startRig({ config: { limits: { callsPerMinute: 100_000 } } });
  for (const [agent, about] of Object.entries(AGENTS)) await measure(pc, agent, about);
  const list = await race({ Homeport: async () => (await pc.call('list_agent_sessions')).text }, /idle/);
  row('List sessions, with a terminal of each agent open', list, 'ms', ['under 20 ms', list.Homeport < 20]);
  await pc.close();
}
