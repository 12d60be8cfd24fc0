// Runs inside the namespaces that run.js makes, and prints a Markdown table.
import { cpus } from 'node:os';
import { Homeport, stopAll } from '../support/homeport.js';
import { OAuthClient } from '../support/oauth-client.js';
import { AGAINST_PEERS, startUp } from './against-peers.js';
import { consoleApp } from './console-app.js';
import { ownersConsole } from './console.js';
import { desktopControl } from './desktop.js';
import { flood, soak } from './endurance.js';
import { connectedAgents } from './hook.js';
import * as inputs from './inputs.js';
import { liveView } from './live.js';
import { ON_ITS_OWN } from './on-its-own.js';
import { SERVERS } from './servers.js';
import { agentSessions } from './sessions.js';
import { talking } from './talking.js';
import { watches } from './watches.js';

const words = process.argv.slice(2);
const isWanted = (group) => words.length === 0 || words.some((word) => group.includes(word));

// Sign-in, redaction and audit are all on. Only the limits on one connector's rate are raised.
const pc = await new Homeport({
  config: { limits: { callsPerMinute: 100_000_000, callsAtOnce: 128 } },
}).start();
const { code } = await pc.json('pair');
pc.code = () => code;
const scopes = ['pc.observe', 'pc.commands', 'pc.control', 'pc.desktop'];
pc.accessToken = (await (await OAuthClient.registered(pc)).signIn({}, { scopes })).access_token;
await pc.json('connectors', 'ask', (await pc.json('connectors'))[0].id, 'destructive');
await pc.stop();

const made = new Map();
const input = (kind, amount) =>
  made.get(kind + amount) ?? made.set(kind + amount, { ...inputs }[kind](pc, amount)).get(kind + amount);

console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0].model}\n`);
console.log('| Work | Homeport | Beside it | Target |\n|---|---|---|---|');
if (isWanted('start')) await startUp(pc);
if (isWanted('desktop')) await desktopControl(pc);
if (isWanted('live')) await liveView();
if (isWanted('talking')) await talking();
if (isWanted('sessions')) await agentSessions(1000);
// It writes 5 GB, so it runs only when named.
if (words.includes('tenfold')) await agentSessions(10_000);
if (isWanted('watches')) await watches();
if (isWanted('console')) await ownersConsole();
if (isWanted('hook')) await connectedAgents();
if (isWanted('console-app')) await consoleApp();
const servers = {};
for (const [name, start] of Object.entries(SERVERS)) servers[name] = await start(pc);
for (const [group, measure] of Object.entries({ ...AGAINST_PEERS, ...ON_ITS_OWN })) {
  if (isWanted(group)) await measure({ pc, servers, input });
}
if (isWanted('flood')) await flood(pc, servers.Homeport);
// It takes ten minutes, so it runs only when named.
if (words.includes('soak')) await soak(pc, servers.Homeport);
for (const server of Object.values(servers)) await server.stop();
await stopAll();
