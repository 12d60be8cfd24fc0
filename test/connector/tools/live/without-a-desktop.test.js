import { once } from 'node:events';
import { request } from 'node:http';
import { beforeAll, describe, expect, it } from 'vitest';
import { stunServer, turnServer, withoutTurnPassword } from '../../../../connector/state/ice-servers.ts';
import { rpc, startHomeport } from '../../../support/homeport.js';
import { openSocket } from '../../../support/live/socket-client.js';

let pc;
beforeAll(async () => {
  pc = await startHomeport({ scopes: ['pc.desktop'], config: { publicUrl: 'https://pc.test' } });
});
const ask = async (method, params) => (await (await rpc(pc.url, pc.token, method, params)).json()).result;

it("gives two tools the card, hides the card's own, and declares the socket", async () => {
  const { tools } = await ask('tools/list');
  const named = (test) => tools.filter(({ _meta }) => _meta.ui && test(_meta.ui)).map(({ name }) => name);
  expect(named(({ resourceUri }) => resourceUri)).toEqual(['start_desktop_control', 'show_live_view']);
  expect(named(({ visibility }) => visibility)).toEqual(['live_frame', 'live_offer', 'live_report']);
  const [{ uri }] = (await ask('resources/list')).resources;
  const [card] = (await ask('resources/read', { uri })).contents;
  expect(card._meta.ui.csp.connectDomains).toEqual(['wss://pc.test', 'https://pc.test']);
});

it('never starts control, and gives nothing without a ticket', async () => {
  expect((await pc.call('show_live_view')).text).toMatchInlineSnapshot(
    `"Desktop control is off. Call start_desktop_control first."`,
  );
  const pass = { ticket: 'guess', viewer: 'a' };
  for (const [tool, more] of [
    ['live_frame'],
    ['live_offer', { offer: '' }],
    ['live_report', { transport: 'jpeg' }],
  ])
    expect((await pc.call(tool, { ...pass, ...more })).text).toBe(
      'No picture for this card. This live view has ended.',
    );
});

describe('the video socket', () => {
  it.each([{ ticket: '', viewer: '' }, 'not JSON', 'null', 'x'.repeat(300)])(
    'closes on a bad pass, case %#',
    async (first) => {
      expect((await (await openSocket(pc, first)).closed).frames).toEqual([]);
    },
  );

  it('refuses another Host', async () => {
    await expect(openSocket(pc, undefined, { headers: { host: 'other.test' } })).rejects.toThrow('hang up');
  });

  it('drops the oldest of too many that show no pass', async () => {
    const idle = [];
    while (idle.length < 33) idle.push(await openSocket(pc));
    await idle[0].closed;
    expect(idle.at(-1).socket.readyState).toBe(1);
    for (const { socket } of idle) socket.terminate();
  });

  it('leaves alone a request that offers another upgrade', async () => {
    const headers = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };
    const [response] = await once(request(`${pc.origin}/healthz`, { headers }).end(), 'response');
    expect(response.resume().statusCode).toBe(200);
  });
});

describe('STUN and TURN servers', () => {
  it.each(['stun.test:3478', 'stun:stun.test:3478', 'stun://stun.test:3478'])('reads %s', (typed) => {
    expect(stunServer(typed)).toEqual({ urls: 'stun:stun.test:3478' });
  });

  it('refuses what is no server', () => {
    for (const typed of ['', 'stun:3478', 'a b', 'stun.test:0', 'https://stun.test', 'turn:stun.test'])
      expect(stunServer(typed)).toBeUndefined();
    for (const typed of ['turn:turn.test', 'turn://me@turn.test', 'turns://me:pw@turn.test?transport=udp'])
      expect(turnServer(typed)).toBeUndefined();
  });

  it('takes a password as it is typed, and hides all of it', () => {
    const typed = 'turn://me:a/b@c:d@turn.test:3478?transport=tcp';
    expect(turnServer(typed)).toEqual({
      urls: 'turn:turn.test:3478?transport=tcp',
      username: 'me',
      credential: 'a/b@c:d',
    });
    expect(withoutTurnPassword(typed)).toBe('turn://me:…@turn.test:3478?transport=tcp');
  });
});
