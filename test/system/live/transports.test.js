import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import dns from 'dns-packet';
import { describe, expect, it, onTestFinished } from 'vitest';
import { classes, Message, methods, parseMessage } from 'werift';
import { startChat, startInControl } from '../../support/desktop/chat.js';
import { spawnChild, stopChild, until } from '../../support/homeport.js';
import { useLiveDesktop } from '../../support/live/live-desktop.js';
import { lossyRoute } from '../../support/live/lossy-route.js';
import { videoProcesses, WITHOUT } from '../../support/live/watching.js';
import { turnServerPath } from '../../support/system-programs.js';

const live = useLiveDesktop();
const status = async (pc) => (await pc.cli('call', 'live_view_status')).stdout;

/** Listens as the namespace's DNS server, and never answers. */
async function namesAsked() {
  const names = [];
  const resolver = createSocket('udp4').on('message', (query) =>
    names.push(dns.decode(query).questions[0].name),
  );
  await once(resolver.bind(53, '127.0.0.1'), 'listening');
  onTestFinished(() => resolver.close());
  return names;
}

describe('the picture', () => {
  it('starts as JPEG, moves up to WebRTC, and asks nobody else for anything', async () => {
    const names = await namesAsked();
    const pc = await startChat(live.desktop);
    // As a browser sends them when it hides its addresses.
    const hidden =
      'a=candidate:1 1 udp 2 1f4712db.local 5000 typ host\r\na=candidate:2 1 udp 1 viewer.test 9 typ host\r\n';
    const relay = (params, forward) => {
      if (params.name === 'live_offer') params.arguments.offer += hidden;
      return forward(params);
    };
    const card = await live.watch(pc, { tool: 'start_desktop_control', relay });
    await card.uses('WebRTC');
    for (let round = 0; round < 3; round++) await card.sees(live.pattern);
    expect(card.calls[0].name).toBe('live_frame');
    expect(card.problems).toEqual([]);
    expect(names).toEqual([]);
    const MDNS_PORT = ':14E9 ';
    expect(readFileSync('/proc/net/udp', 'utf8')).not.toContain(MDNS_PORT);
    await expect.poll(() => status(pc), { timeout: 15_000 }).toBe('A card is watching by WebRTC.\n');

    await pc.ok('stop_desktop_control');
    const records = (await pc.audit()).filter(
      ({ action, kind }) => kind === 'call' && action.startsWith('live_'),
    );
    expect(records).toMatchObject([
      { action: 'live_view', caller: pc.id, args: { transport: 'webrtc' }, ms: expect.any(Number) },
    ]);
    expect(records[0].args.frames).toBeGreaterThan(3);
  });

  it('comes by the socket where WebRTC finds no route', async () => {
    const pc = await startInControl(live.desktop);
    const relay = async (params, forward) => {
      const result = await forward(params);
      if (result._meta?.answer)
        result._meta.answer = result._meta.answer.replaceAll(/^a=candidate.*\r\n/gm, '');
      return result;
    };
    const card = await live.watch(pc, { relay });
    await card.uses('WebSocket');
    await card.frame.getByText('No WebRTC: it found no route to the PC.').waitFor();
    expect(await card.sees(live.pattern)).toBe(true);
  });

  it('comes as JPEG where the host allows neither, and the doctor says why', async () => {
    const pc = await startInControl(live.desktop);
    const card = await live.watch(pc, { ...WITHOUT.webrtc, ...WITHOUT.socket });
    await card.uses('JPEG');
    for (let round = 0; round < 3; round++) await card.sees(live.pattern);
    const why = 'No WebRTC: the browser lacks it, or lacks H.264. No WebSocket: the chat does not allow it.';
    await card.frame.getByText(why).waitFor();
    expect(videoProcesses(pc.child.pid).ffmpeg).toBeUndefined();
    await until(async () => (await status(pc)).includes(why));
    await pc.stop();
    const { stdout } = await pc.cli('doctor');
    expect(stdout.replaceAll(/\s+/g, ' ')).toContain(`watched by JPEG. ${why}`);
  });

  it('comes as JPEG without ffmpeg, and setup says how to get it', async () => {
    const pc = await startInControl(live.desktop, { env: { PATH: '/nowhere' } });
    const card = await live.watch(pc);
    await card.frame.getByText('No WebRTC or WebSocket: the PC has no ffmpeg.').waitFor();
    await card.sees(live.pattern);
    await pc.ok('stop_desktop_control');
    expect((await pc.cli('setup')).stdout).toMatch(/ffmpeg is not installed.*apt install ffmpeg/);
  });

  it('comes by the socket, and opens no UDP port, with WebRTC turned off', async () => {
    const pc = await startInControl(live.desktop, { config: { video: { webrtc: false } } });
    const card = await live.watch(pc);
    await card.uses('WebSocket');
    expect(await card.text()).toContain('No WebRTC: it is turned off in the settings.');
    const { ticket, viewer } = card.calls[0].arguments;
    expect(await pc.refused('live_offer', { ticket, viewer, offer: '' })).toContain('turned off');
    expect(readFileSync('/proc/net/udp', 'utf8').trim().split('\n')).toHaveLength(1);
  });

  it('asks for the STUN server that the owner gave to setup, and no other', async () => {
    const names = await namesAsked();
    const pc = await startChat(live.desktop);
    const { stdout } = await pc.cli('setup', '--stun', 'stun.test:3478');
    expect(stdout).toContain('The live view uses the STUN server stun.test:3478.');
    const card = await live.watch(pc, { tool: 'start_desktop_control' });
    await card.uses('WebRTC');
    expect([...new Set(names)]).toEqual(['stun.test']);
  });

  it('has ports that answer nobody but the card', async () => {
    const pc = await startInControl(live.desktop);
    let answer;
    const relay = async (params, forward) => {
      const result = await forward(params);
      if (result._meta?.answer) answer = { ours: result._meta.answer, cards: params.arguments.offer };
      return result;
    };
    const card = await live.watch(pc, { relay });
    await card.uses('WebRTC');
    const field = (sdp, name) => new RegExp(`^a=ice-${name}:(\\S+)`, 'm').exec(sdp)[1];
    const request = (method = methods.BINDING) =>
      new Message(method, classes.REQUEST)
        .setAttribute('USERNAME', `${field(answer.ours, 'ufrag')}:${field(answer.cards, 'ufrag')}`)
        .setAttribute('PRIORITY', 1);
    const signed = (password) => request().addMessageIntegrity(Buffer.from(password));
    const right = signed(field(answer.ours, 'pwd'));
    const other = createSocket('udp4');
    onTestFinished(() => other.close());
    await once(other.bind(0, '127.0.0.1'), 'listening');
    const port = Number(/ 127\.0\.0\.1 (\d+) typ host/.exec(answer.ours)[1]);
    for (const { bytes } of [request(methods.ALLOCATE), request(), signed('wrong'), right])
      other.send(bytes, port, '127.0.0.1');
    const [first] = await once(other, 'message');
    expect(parseMessage(first).transactionIdHex).toBe(right.transactionIdHex);
    await card.sees(live.pattern);
  });

  it('passes through a TURN server when there is no other way', async () => {
    const password = ['not', 'a/real', 'one'].join('-');
    const pc = await startChat(live.desktop);
    const flags = `-n -L 127.0.0.1 -E 127.0.0.1 -p 3478 -a -r test -u viewer:${password} --allow-loopback-peers --no-cli --no-tls --no-dtls -l stdout --pidfile ${pc.root}/turn.pid -b ${pc.root}/turn.db`;
    const server = spawnChild(turnServerPath(), flags.split(' '), { stdio: 'ignore' });
    onTestFinished(() => stopChild(server, 'SIGKILL'));
    await until(() => readFileSync('/proc/net/udp', 'utf8').includes(':0D96 '));
    await pc.json('config', 'set', 'video.turn', `turn://viewer:${password}@127.0.0.1:3478`);
    const onlyRelays = (sdp) => sdp.replaceAll(/^a=candidate(?!.* typ relay).*\r\n/gm, '');
    const card = await live.watch(pc, {
      ...WITHOUT.socket,
      tool: 'start_desktop_control',
      before: () => {
        window.RTCPeerConnection = class extends RTCPeerConnection {
          constructor(options) {
            super(options);
            window.connection = this;
          }
        };
      },
      async relay(params, forward) {
        const result = await forward(params);
        if (result._meta?.answer) result._meta.answer = onlyRelays(result._meta.answer);
        return result;
      },
    });
    await card.uses('WebRTC');
    await card.sees(live.pattern);
    const route = await card.frame.evaluate(() => {
      return window.connection.getReceivers()[0].transport.iceTransport.getSelectedCandidatePair().remote
        .type;
    });
    expect(route).toBe('relay');
    expect(JSON.stringify([await pc.audit(), await pc.cli('config'), card.result])).not.toContain(password);
  });
});

describe('the picture comes back', () => {
  it('after the socket drops', async () => {
    const pc = await startInControl(live.desktop);
    const card = await live.watch(pc, {
      before: () => {
        delete window.RTCPeerConnection;
        window.sockets = [];
        window.WebSocket = class extends WebSocket {
          noted = window.sockets.push(this);
        };
      },
    });
    await card.uses('WebSocket');
    await card.frame.evaluate(() => window.sockets.at(-1).close());
    await until(() => card.frame.evaluate(() => window.sockets.length > 1));
    await card.uses('WebSocket');
    await card.sees(live.pattern);
    await pc.ok('stop_desktop_control');
    expect((await pc.audit()).filter(({ action }) => action === 'live_view')).toHaveLength(1);
  });

  it('over WebRTC, after lost packets and after a route that went dead', async () => {
    const pc = await startInControl(live.desktop);
    const route = await lossyRoute();
    onTestFinished(() => route.close());
    const card = await live.watch(pc, { ...WITHOUT.socket, relay: route.relay });
    await card.uses('WebRTC');
    route.losesOneIn = 7;
    for (let round = 0; round < 10; round++) await card.sees(live.pattern);
    expect(route.lost).toBeGreaterThan(0);
    route.losesOneIn = 1;
    await card.uses('JPEG');
    await card.sees(live.pattern);
    route.losesOneIn = Infinity;
    await card.uses('WebRTC');
    await card.sees(live.pattern);
  });

  it('after ffmpeg or the whole video process is killed, and control goes on', async () => {
    const pc = await startInControl(live.desktop);
    const card = await live.watch(pc);
    for (const victim of ['ffmpeg', 'video']) {
      await card.uses('WebRTC');
      const { pid } = await until(() => videoProcesses(pc.child.pid)[victim]);
      process.kill(pid, 'SIGKILL');
      await card.sees(live.pattern);
    }
    await card.uses('WebRTC');
    await card.sees(live.pattern);
    expect(await pc.ok('get_screen_info')).toContain('1280');
  });

  it('after the host could not reach the PC', async () => {
    const pc = await startInControl(live.desktop);
    let isCut = false;
    const relay = (params, forward) => (isCut ? Promise.reject(new Error('offline')) : forward(params));
    const card = await live.watch(pc, { ...WITHOUT.webrtc, ...WITHOUT.socket, relay });
    await card.sees(live.pattern);
    isCut = true;
    await card.frame.getByText('does not answer. Trying again…').waitFor();
    expect(await card.frame.locator('canvas').count()).toBe(0);
    isCut = false;
    await card.sees(live.pattern);
    expect(await card.text()).toContain('Live');
  });

  it('as JPEG when ffmpeg keeps failing, whose words are logged', async () => {
    const pc = await startChat(live.desktop);
    pc.program('ffmpeg', `#!/bin/sh\necho "Unknown encoder 'libx264'" >&2; exit 1`);
    const card = await live.watch(pc, { tool: 'start_desktop_control' });
    await card.frame.getByText('No WebRTC or WebSocket: ffmpeg keeps failing on the PC.').waitFor();
    await card.sees(live.pattern);
    expect(readFileSync(join(pc.state, 'gateway.log'), 'utf8')).toContain('Unknown encoder');
  });
});
