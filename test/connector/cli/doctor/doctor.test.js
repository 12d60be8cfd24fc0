import { afterAll, beforeAll, expect, test } from 'vitest';
import { callGateway } from '../../../../connector/control/client.ts';
import { fakeSystemd } from '../../../support/fake-services.js';
import { rpc } from '../../../support/homeport.js';
import { pcOnTheInternet } from '../../../support/tailnet/internet.js';

const world = await pcOnTheInternet();
const { homeport: pc } = world;
const owner = (tool, args = {}) => callGateway(pc.state, tool, args);

beforeAll(async () => {
  await pc.start();
  await owner('publish');
});
afterAll(() => world.close());

test('it walks every link, and leaves no access behind', async () => {
  fakeSystemd(pc, { idleAction: 'suspend' });
  const { id, token } = (await owner('create_token', { name: 'laptop', scopes: ['pc.observe'] })).data;
  await rpc(pc.url, token, 'tools/call', { name: 'list_directory', arguments: { path: '~' } });
  await fetch(`${pc.origin}/authorize?client_id=unknown`);

  const { code, stdout } = await pc.cli('doctor');
  const steady = stdout
    .replace(pc.home, '~')
    .replace(id, 'ID')
    .replace(/Homeport [\d.]+/, 'Homeport N')
    .replace(/(port|pid) \d+/g, '$1 N')
    .replace(/localhost:\d+/, 'localhost:N')
    .replace(/\d+ s ago/g, 'N s ago');
  expect(steady).toMatchInlineSnapshot(`
    "ok       State folder       ~/.homeport is in order.
    ok       Gateway            Homeport N listens on port N, pid N.
    ok       Tailscale          Tailscale is signed in as studio.tail1234.ts.net.
    ok       Funnel             https://studio.tail1234.ts.net leads to port N.
    ok       Public DNS         The name resolves to 203.0.113.10.
    ok       TLS                203.0.113.10 has a valid certificate for the name.
    ok       Arrival            The request reached this gateway through Funnel.
    ok       Challenge          A call without a token gets 401, and is told where to sign in.
    ok       Resource metadata  It names https://studio.tail1234.ts.net/mcp.
    ok       OAuth metadata     It names https://studio.tail1234.ts.net.
    ok       Tool call          get_pc_status answered. Its token is revoked again.
    warning  Autostart          Homeport does not start by itself.
                                Run: homeport service install
    warning  Sleep              This PC sleeps when idle, and is offline until it wakes.
                                Set IdleAction=ignore in /etc/systemd/logind.conf.
    -        Desktop            There is no display. Start Homeport from within the desktop session.
    -        Live view          No connector may control the desktop.
    -        Agent transcripts  Neither Claude Code nor Codex has been used here.
    -        Claude Code        Not connected. To connect it: homeport agents connect
    -        Codex              Not connected. To connect it: homeport agents connect
    ok       Console            It is at http://localhost:N, on this PC only.
    -        Devices            No device is paired. To approve and be notified on a phone, run: homeport console
    ok       Connectors         laptop (ID) last called N s ago.
    warning  Sign-in            The last failed sign-in was N s ago: invalid_client: client is invalid: client not found
                                If that was you, connect again from the chat, with a new code from: homeport pair

    Every link works: https://studio.tail1234.ts.net/mcp answers from outside.
    If a chat still cannot connect, add the connector there again, or try another tunnel: homeport publish --url URL
    "
  `);
  expect(code).toBe(0);
  expect((await owner('list_connectors')).data.map(({ name }) => name)).toEqual(['laptop']);
});

test('a token lent to a doctor does not outlive a gateway that is killed', async () => {
  const { token } = (await owner('lend_token')).data;
  expect((await rpc(pc.url, token, 'tools/list')).status).toBe(200);
  await pc.stop('SIGKILL');

  const { code, stdout, stderr } = await pc.cli('doctor', '--json');
  expect([code, JSON.parse(stdout).firstBroken]).toEqual([1, 'Gateway']);
  expect(stderr).toMatch(/^The first broken link is Gateway. Homeport is not running.*\n$/);

  await pc.start();
  expect((await rpc(pc.url, token, 'tools/list')).status).toBe(401);
});

test('a stranger learns nothing from /healthz', async () => {
  const response = await fetch(`${pc.origin}/healthz`, { headers: { 'homeport-probe': 'a guess' } });
  expect([response.status, response.headers.get('homeport-probe')]).toEqual([200, null]);
});

test.each(['dns.example.com', '127.0.0.1:0', '127.0.0.1:99999'])(
  '%s is refused as a resolver',
  async (value) => {
    expect((await owner('set_setting', { key: 'tunnel.resolvers', value })).text).toMatch(
      /must be an IP address/,
    );
  },
);
