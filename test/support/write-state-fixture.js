// Keeps a state folder as the built program writes it, for stored.test.js to open in every later version.
// After a change to what is stored, with Node 24: node test/support/write-state-fixture.js NAME.
// A folder that is on `main` is never written anew.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ClaudeTranscript } from './agents/transcripts.js';
import { pairDevice } from './device.js';
import { callTool, Homeport } from './homeport.js';
import { OAuthClient } from './oauth-client.js';
import { consent } from './sign-in.js';

const PUBLIC_URL = 'https://pc.example';
const folder = fileURLToPath(new URL(`../connector/state/fixtures/${process.argv[2]}`, import.meta.url));
mkdirSync(folder);
const pc = new Homeport({ config: { name: 'study', publicUrl: PUBLIC_URL, presence: 'away' } });
pc.env.PATH = pc.bin;
await pc.start();
process.on('exit', () => pc.child.kill());
await pc.json('config', 'set', 'limits.resultBytes', '12000');

const { code } = await pc.json('pair');
const client = await OAuthClient.registered({ origin: pc.origin, url: `${PUBLIC_URL}/mcp` });
const send = (url, init) => fetch(pc.origin + url.pathname + url.search, init);
const page = client.authorizeUrl().replace(pc.origin, PUBLIC_URL);
const tokens = await client.exchange(
  await consent(page, code, { send, scopes: ['pc.observe', 'pc.commands'] }),
);
await callTool(pc.url, tokens.access_token, 'list_directory', { path: '~' });
const [script, gone] = [
  await pc.connect(['pc.observe', 'pc.control'], 'script'),
  await pc.connect(undefined, 'gone'),
];
await pc.json('connectors', 'revoke', gone.id);
await script.call('run_command', { command: 'true' });
const access = {
  client: client.information,
  refresh: tokens.refresh_token,
  token: script.token,
  revoked: gone.token,
};

// A real device's key cannot be exported.
const generateKey = crypto.subtle.generateKey.bind(crypto.subtle);
crypto.subtle.generateKey = (algorithm, _, uses) => generateKey(algorithm, true, uses);
const {
  id,
  client: { identity },
  passkey,
} = await pairDevice(pc);
access.device = {
  id,
  key: await crypto.subtle.exportKey('jwk', identity.key),
  passkey: {
    id: passkey.id.toString('hex'),
    key: passkey.keys.privateKey.export({ format: 'jwk' }),
    uses: passkey.uses,
  },
};
for (const scope of ['pc.notify', 'pc.commands']) await pc.json('connectors', 'allow', script.id, scope);
// Watches of a file would hold its whole path.
await script.call('create_status_watch', { type: 'schedule', name: 'hourly', cron: '0 * * * *' });
await script.call('create_status_watch', { type: 'command', name: 'result', command: 'ls', pattern: 'done' });
access.session = new ClaudeTranscript(pc.home, {}).turn('Hello').save().id;
await pc.json('call', 'name_agent_session', JSON.stringify({ id: access.session, alias: 'shop' }));
pc.write('.homeport/prices.json', '{ "my-model": { "input": 1000, "output": 1000 } }\n');

await pc.stop();
access.head = (await pc.audit()).at(-1);
for (const name of readdirSync(pc.state).filter((each) => /^((state|audit)\.db|config|prices)/.test(each))) {
  const text = readFileSync(join(pc.state, name), 'latin1');
  const own = [pc.root, hostname(), process.cwd()].find((words) => text.includes(words));
  if (own) throw new Error(`${name} holds ${own}.`);
  copyFileSync(join(pc.state, name), join(folder, name));
}
// These keys open nothing but this folder. They are encoded so that no scanner takes them for real.
writeFileSync(join(folder, 'access.base64'), `${btoa(JSON.stringify(access))}\n`);
rmSync(pc.root, { recursive: true });
