// What a connected agent starts: the hook, the status line and the bridge.
import { Homeport } from '../support/homeport.js';
import { asOwner, bash, startBridge, startEntry, startHook, waiting } from '../support/local-agent.js';
import { output, race, row } from './timing.js';

const FEW = { samples: 9, warm: 2 };
const STARTS = { samples: 41, warm: 3 };

async function soonestApproval(pc) {
  for (;;) {
    const [approval] = await waiting(pc);
    if (approval) return approval;
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
}

async function starts(pc) {
  const empty = pc.write('empty.cjs', '');
  const bare = () => output(process.execPath, [empty], { env: pc.env });
  const hook = (name, fields) => async () =>
    (await startHook(pc, name, fields).opinion)?.permissionDecision ?? '';
  const commands = {
    '`git status`': 'git status',
    'a pipeline into a log': 'cd src && npm test 2>&1 | tail -20 > out.log',
    'a here-document of 30 KB': `cat > new.txt <<'END'\n${'A line of text.\n'.repeat(1900)}END`,
  };
  for (const [what, command] of Object.entries(commands)) {
    const times = await race({ Homeport: hook('PreToolUse', bash(command)), Node: bare }, /^$/, STARTS);
    row(`The hook, ${what}`, times, 'ms', ['Node plus 30 ms', times.Homeport <= times.Node + 30]);
  }
  const line = () => startEntry(pc, 'statusline', {}).done;
  row('The status line', await race({ Homeport: line, Node: bare }, /^(?:context.*)?$/, STARTS), 'ms');
  const typed = hook('UserPromptSubmit', { prompt: 'Go on' });
  row('The hook, a typed prompt', await race({ Homeport: typed, Node: bare }, /^$/, STARTS), 'ms');
  const held = async () => {
    const { opinion } = startHook(pc, 'PreToolUse', bash('rm notes.txt'));
    await asOwner(pc, 'approve', { id: (await soonestApproval(pc)).id });
    return String(await opinion);
  };
  row('The hook, an `rm` held and approved at once', await race({ Homeport: held }, /undefined/, FEW), 'ms');
}

async function bridge(pc) {
  const list = async () => {
    const client = await startBridge(pc);
    return JSON.stringify(await client.listTools().finally(() => client.close()));
  };
  row(
    '`homeport mcp`: start, list the tools and end',
    await race({ Homeport: list }, /notify_user/, FEW),
    'ms',
  );
  const client = await startBridge(pc);
  const ask = async () => {
    const answer = client.callTool({ name: 'request_user_approval', arguments: { question: 'Go?' } });
    await asOwner(pc, 'approve', { id: (await soonestApproval(pc)).id });
    return (await answer).content[0].text;
  };
  row('`request_user_approval`, answered at once', await race({ Homeport: ask }, /approved/, FEW), 'ms');
  await client.close();
}

async function connecting(pc) {
  for (const [size, projects] of [
    ['new settings', 0],
    ['a `.claude.json` of 10 MB', 10_000],
  ]) {
    const entries = Array.from({ length: projects }, (_, at) => [`/p/${at}`, { note: 'n'.repeat(1000) }]);
    pc.write('.claude.json', JSON.stringify({ projects: Object.fromEntries(entries) }, undefined, 2));
    const both = async () =>
      (await pc.cli('agents', 'connect')).stdout + (await pc.cli('agents', 'disconnect')).stdout;
    const times = await race({ Homeport: both }, /Added[^]*Took/, { samples: 3, warm: 1 });
    row(`\`agents connect\`, then \`disconnect\`, ${size}`, times, 'ms');
  }
}

export async function connectedAgents() {
  const pc = new Homeport({ config: { presence: 'away' } });
  pc.env.PATH = pc.bin;
  pc.write('shop/src/out.log', 'An earlier run');
  await pc.start();
  for (const measure of [starts, bridge, connecting]) await measure(pc);
  await pc.stop();
}
