// From an installed package to a chat that stays connected, as a new user goes there.
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { fakeSystemd } from '../support/fake-services.js';
import { spawnChild, until } from '../support/homeport.js';
import { installPackage } from '../support/installed-package.js';
import { CLIENTS, connectClient } from '../support/official-clients.js';
import { consent, MemoryOAuthProvider } from '../support/sign-in.js';
import { debianProgram } from '../support/system-programs.js';
import { pcOnTheInternet, RELAY } from '../support/tailnet/internet.js';
import { APPROVAL_URL, HOST } from '../support/tailnet/tailnet.js';

const MCP_URL = `https://${HOST}/mcp`;
const [ENTER, DOWN, CTRL_C] = ['\r', '\x1b[B', '\x03'];
let installed;

beforeAll(async () => {
  installed = await installPackage();
});

async function newPc(options) {
  const world = await pcOnTheInternet(options);
  const systemd = fakeSystemd(world.homeport);
  onTestFinished(async () => {
    await systemd.stop();
    world.close();
  });
  return { ...world, pc: world.homeport };
}

/** Starts a program. `says` waits for words that it prints after those last waited for. */
function converse(pc, program, args) {
  const child = spawnChild(program, args, { env: pc.env, cwd: pc.home });
  let [output, read] = ['', 0];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const text = () => stripVTControlCharacters(output);
  const says = async (words) => {
    const match = await until(() => new RegExp(words).exec(text().slice(read)), 30_000).catch(() => {
      throw new Error(`It never said ${words}:\n${text()}`);
    });
    read += match.index + match[0].length;
    return match;
  };
  const answer = (question, keys) => says(question).then(() => child.stdin.write(keys));
  return { says, answer, text, ended: once(child, 'close').then(([code]) => code) };
}

const run = (pc, ...args) => converse(pc, process.execPath, [installed, ...args]);

function setupOnTerminal(pc) {
  const command = `'${process.execPath}' '${installed}' setup`;
  const resize = `'${debianProgram(['stty'], ['coreutils'])}' cols 100 rows 40`;
  return converse(pc, debianProgram(['script'], ['bsdutils']), [
    '-qec',
    `${resize}; exec ${command}`,
    '/dev/null',
  ]);
}

function signIn(kit, code, fetch) {
  const visits = [];
  const visit = (url) => {
    visits.push(url.origin);
    return consent(url, code, { send: fetch });
  };
  return connectClient(kit, MCP_URL, new MemoryOAuthProvider(), visit, { fetch }).then((client) => {
    onTestFinished(() => client.close());
    return { client, visits };
  });
}

test.each(Object.entries(CLIENTS))(
  'after an unattended setup, %s signs in through Funnel and outlasts a killed gateway',
  async (_, kit) => {
    const { pc, tailnet, records, fetch } = await newPc();
    pc.write('runs/train.log', 'epoch 3 loss 0.41\n');
    records.delete(HOST);
    const flags = ['--name', 'studio', '--folder', '~/runs', '--autostart', '--publish'];
    const setup = run(pc, 'setup', ...flags, '--pair', '--first-call');
    await setup.says('Public DNS does not know');
    records.set(HOST, [RELAY]);
    await setup.says(`Connector URL +${MCP_URL}`);
    const [, code] = await setup.says(/Pairing code +(\S{14})/);

    const { client, visits } = await signIn(kit, code, fetch);
    const tail = () => client.callTool({ name: 'tail_file', arguments: { path: '~/runs/train.log' } });
    expect((await tail()).content[0].text).toContain('loss 0.41');
    await setup.says('The first call arrived: .* called tail_file');
    expect(await setup.ended).toBe(0);

    const { pid } = await pc.json('status');
    process.kill(pid, 'SIGKILL');
    // With the port setting at 0 the service comes back elsewhere, so the watchdog must follow it.
    await until(async () => (await fetch(`https://${HOST}/healthz`)).ok);
    expect((await pc.json('status')).pid).not.toBe(pid);
    expect((await tail()).content[0].text).toContain('loss 0.41');
    expect(visits).toEqual([`https://${HOST}`]);

    const { changes } = tailnet;
    const again = run(pc, 'setup', '--folder', '~/runs', '--publish');
    expect([await again.ended, tailnet.changes]).toEqual([0, changes]);
    expect((await tail()).isError).toBeFalsy();
    expect(await pc.json('connectors')).toHaveLength(1);
  },
);

test('on a terminal it asks, relays the approval link, and shows a code that signs a chat in', async () => {
  const { pc, tailnet, fetch } = await newPc({ node: { funnel: false } });
  const data = pc.write('../my data/notes.txt', '').replace('/notes.txt', '');
  const setup = setupOnTerminal(pc);
  await setup.answer('What should chats call this PC', `attic${ENTER}`);
  await setup.answer('Which folders may chats read', ` ${ENTER}`);
  await setup.answer('Another folder to share', `/no/such/folder${ENTER}`);
  await setup.answer(/is not a folder that exists[^]*Another folder/, `"${data}"${ENTER}`);
  await setup.answer(/my data"\s[^]*◆ +Another folder/, ENTER);
  await setup.answer('Start Homeport at login', ENTER);
  await setup.answer('Put Homeport on the internet', DOWN + ENTER);
  await setup.says(APPROVAL_URL.replace('?', '\\?'));
  tailnet.setNode();
  await setup.says(/Developer mode[^]*█/);
  const [, code] = await setup.says(/Pairing code +(\S{14})/);
  await setup.answer('Pair a phone', ENTER);
  await setup.says(/█[^]*Console +https:\S+:8443[^]*Waiting for that first call/);

  const { client } = await signIn(Object.values(CLIENTS)[0], code, fetch);
  await client.callTool({ name: 'get_pc_status', arguments: {} });
  await setup.says(/has signed in[^]*The first call arrived/);
  expect(await setup.ended).toBe(0);
  expect(await pc.json('config')).toMatchObject({ name: 'attic', folders: [data] });
});

test('Enter publishes nothing, and without autostart the gateway runs until Ctrl+C', async () => {
  const { pc, tailnet } = await newPc();
  const setup = setupOnTerminal(pc);
  for (const question of ['call this PC', 'Which folders', 'Another folder'])
    await setup.answer(question, ENTER);
  await setup.answer('Start Homeport at login', 'n');
  await setup.answer('Put Homeport on the internet', ENTER);
  await setup.answer('Pair a phone', 'n');
  await setup.says('still running here');
  expect(await pc.json('status')).toMatchObject({ running: true, publicUrl: null, folders: ['~'] });
  await setup.answer('Ctrl.C stops it', CTRL_C);
  expect([await setup.ended, tailnet.changes]).toEqual([0, []]);
  expect((await pc.cli('status')).code).toBe(1);
});
