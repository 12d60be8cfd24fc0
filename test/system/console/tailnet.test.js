// `homeport console` against a fake Tailscale, and who may approve while a chat has the keyboard.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { startChat } from '../../support/desktop/chat.js';
import { XvfbDesktop } from '../../support/desktop/xvfb.js';
import { Device, finishPairing, pairDevice } from '../../support/device.js';
import { Homeport, until } from '../../support/homeport.js';
import { HOST, serving, Tailnet } from '../../support/tailnet/tailnet.js';

const URL_8443 = `https://${HOST}:8443`;
const [THIS_PC, PHONE] = ['100.101.102.103', '100.90.80.70'];
const APP = 'http://127.0.0.1:3000';

async function newPc(config) {
  const pc = new Homeport({ config });
  const tailnet = new Tailnet(pc);
  await pc.start();
  onTestFinished(() => pc.stop());
  return { pc, tailnet };
}

const servedPort = (tailnet) => tailnet.serve.Web?.[`${HOST}:8443`]?.Handlers['/'].Proxy.split(':')[2];
const onTailnet = (mounts, funnel = false) => serving(mounts, { port: 8443, funnel });
const status = async (pc) => (await pc.cli('call', 'console_status')).stdout;

async function pairOverTailnet(pc, tailnet, peer) {
  const { url, code } = await pc.json('console');
  return finishPairing(new Device(url, { port: servedPort(tailnet), peer }), code);
}

test('serves the console to the tailnet alone, pairs a phone there, and takes it down again', async () => {
  const { pc, tailnet } = await newPc();
  const { stdout } = await pc.cli('console');
  expect(stdout).toMatch(/█[^]*Console +https:\/\/studio\.tail1234\.ts\.net:8443\nPairing code +\S{14} /);
  const target = `http://127.0.0.1:${servedPort(tailnet)}`;
  expect(tailnet.serve).toEqual(onTailnet({ '/': target }));

  const phone = await pairOverTailnet(pc, tailnet, PHONE);
  expect(tailnet.changes).toEqual([`serve --bg --yes --https=8443 ${target}`]);
  expect(await pc.json('devices')).toMatchObject([
    { id: phone.id, host: HOST, atThisPc: false, push: 'none' },
  ]);
  expect((await phone.data('create_device_code')).url).toBe(URL_8443);
  expect(await status(pc)).toMatch(/serves it to your tailnet only.\nNo paired device takes pushes/);

  tailnet.serve = onTailnet({ '/': target }, true);
  expect(await status(pc)).toContain('Funnel leads to the console');
  await pc.cli('console');
  expect(tailnet.serve.AllowFunnel).toBeUndefined();

  await pc.cli('console', 'off');
  expect(tailnet.serve).toEqual({});
  await expect(phone.call('list_folders')).rejects.toThrow('not at this address');
});

test('leaves alone whatever else is on port 8443, and says what Tailscale lacks', async () => {
  const { pc, tailnet } = await newPc();
  for (const [node, serve, cause] of [
    [{}, onTailnet({ '/': APP }), `uses port 8443 for ${APP}`],
    [{}, onTailnet({ '/files': APP }), 'uses port 8443 for /files'],
    [{}, { TCP: { 8443: { TCPForward: '127.0.0.1:22' } } }, 'other than HTTPS'],
    [{}, { Foreground: { a: onTailnet({ '/': APP }) } }, 'running in a terminal'],
    [{ state: 'NeedsLogin' }, {}, 'logged out'],
    [{ operator: false }, {}, '--operator'],
    [{ ignoresChanges: true }, {}, 'did not serve the console'],
  ]) {
    tailnet.reset(node, serve);
    const { code, stdout, stderr } = await pc.cli('console');
    expect([code, stdout, tailnet.serve]).toEqual([1, '', serve]);
    expect(stderr).toContain(cause);
    expect(stderr).toContain('homeport console --local');
  }
});

test('without Tailscale it gives a link for this PC, and without a gateway it says so', async () => {
  const pc = new Homeport();
  pc.env.PATH = pc.bin;
  expect((await pc.cli('console')).stderr).toContain('needs a running gateway');
  await pc.start();
  expect((await pc.cli('console')).stdout).toMatch(
    /^Tailscale is not installed.*\nOpen this .*: http:\/\/localhost:\d+\/#\/pair\//,
  );
});

test('puts a lost entry back, and takes it down when another program has the port', async () => {
  const { pc, tailnet } = await newPc({ tunnel: { checkSeconds: 0.2 } });
  await pc.cli('console');
  const port = servedPort(tailnet);
  tailnet.serve = {};
  await until(() => servedPort(tailnet) === port);

  await pc.json('config', 'set', 'console.port', port);
  await pc.stop('SIGKILL');
  const squatter = createServer().listen(port, '127.0.0.1');
  await once(squatter, 'listening');
  onTestFinished(() => void squatter.close());
  await pc.start();
  await until(() => !servedPort(tailnet));
  expect(await status(pc)).toContain(`port, ${port}, is taken by another program`);
});

test('takes the entry down while it is stopped, and puts it back as soon as Tailscale is up', async () => {
  const { pc, tailnet } = await newPc({ tunnel: { checkSeconds: 0.2 } });
  await pc.cli('console');
  await pc.stop();
  expect(tailnet.serve).toEqual({});
  await pc.start();
  expect(await status(pc)).toContain('serves it to your tailnet only');

  await pc.stop();
  tailnet.setNode({ daemon: false });
  await pc.start();
  await tailnet.looked(1);
  tailnet.setNode();
  await until(() => servedPort(tailnet));
});

test("leaves no entry at a former port, and names a page that shares the console's origin", async () => {
  const { pc, tailnet } = await newPc();
  await pc.cli('console');
  tailnet.serve = onTailnet({ '/': `http://127.0.0.1:${servedPort(tailnet)}`, '/files': APP });
  expect(await status(pc)).toContain('uses port 8443 for /files');
  await pc.stop('SIGKILL');
  pc.port = 0;
  await pc.start();
  await until(() => !tailnet.serve.Web[`${HOST}:8443`].Handlers['/']);
  expect(tailnet.serve).toEqual(onTailnet({ '/files': APP }));
});

test('takes no passkey answer that was given to a page of the public listener', async () => {
  const { pc, tailnet } = await newPc();
  const phone = await pairOverTailnet(pc, tailnet, PHONE);
  phone.passkey.origin = `https://${HOST}`;
  await expect(phone.call('resume')).rejects.toThrow('The passkey check failed');
  phone.headers = { ...phone.headers, host: HOST, origin: `https://${HOST}` };
  await expect(phone.call('resume')).rejects.toThrow('not at this address');
});

test('while a chat controls the desktop a phone approves, and no browser on this PC does', async () => {
  const desktop = new XvfbDesktop();
  await desktop.start();
  onTestFinished(() => desktop.close());
  const pc = await startChat(desktop);
  const tailnet = new Tailnet(pc);
  const phone = await pairOverTailnet(pc, tailnet, PHONE);
  const here = [
    await pairDevice(pc),
    await pairOverTailnet(pc, tailnet, THIS_PC),
    await pairOverTailnet(pc, tailnet),
  ];
  const spare = await pc.json('console', '--local');
  const events = await phone.listen();
  await pc.ok('start_desktop_control');
  await events.heard('state');
  const { id } = await pc.ask('run_command', { command: 'echo hi' });

  for (const browser of here) {
    browser.headers['x-forwarded-for'] = PHONE;
    expect((await browser.call('approve', { id })).text).toContain('controls the desktop');
  }
  expect((await here[0].call('revoke_device', { id: phone.id })).text).toContain('controls the desktop');
  await expect(finishPairing(new Device(spare.url), spare.code)).rejects.toThrow('controls the desktop');
  expect((await phone.data('get_digest')).desktop).toEqual({ id: pc.id, name: 'test' });
  expect((await phone.call('approve', { id })).text).toMatch(/^Approved/);
  expect((await here[0].call('stop_desktop_control')).text).toBe('Desktop control is off.');
  events.socket.close();
});
