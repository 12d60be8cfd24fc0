import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { startChat, startInControl } from '../../support/desktop/chat.js';
import { rpc, until } from '../../support/homeport.js';
import { useLiveDesktop } from '../../support/live/live-desktop.js';
import { openSocket } from '../../support/live/socket-client.js';
import { videoProcesses, WITHOUT } from '../../support/live/watching.js';

const live = useLiveDesktop();

async function whole(pc, name, args = {}, token = pc.token) {
  return (await (await rpc(pc.url, token, 'tools/call', { name, arguments: args })).json()).result;
}
const passOf = async (pc) => ({ ticket: (await whole(pc, 'show_live_view'))._meta.live.ticket, viewer: 'a' });
const refusal = (why) => ({
  content: [{ type: 'text', text: `No picture for this card. ${why}` }],
  isError: true,
});
const stopsCapturing = (pc) => until(() => !videoProcesses(pc.child.pid).video);

describe('a ticket', () => {
  it('is only in _meta, as are the frames, and nothing is captured before it is used', async () => {
    const pc = await startChat(live.desktop);
    const started = await whole(pc, 'start_desktop_control');
    const { ticket, socketUrl } = started._meta.live;
    expect(socketUrl).toBe(`ws://127.0.0.1:${pc.port}/video`);
    expect(pc.children()).toHaveLength(1);
    const frame = await whole(pc, 'live_frame', { ticket, viewer: 'a' });
    expect(frame._meta.still.jpeg).toMatch(/^\/9j\//);
    expect(frame.content).toEqual([{ type: 'text', text: 'Sent to the card.' }]);
    await pc.refused('live_offer', { ticket, viewer: 'a', offer: 'v=0' });
    await pc.refused('live_frame', { ticket, viewer: 7 });
    await pc.stop();
    const kept = [
      started.content,
      await pc.audit(),
      pc.output,
      readdirSync(pc.state, { withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ name }) => readFileSync(join(pc.state, name), 'latin1')),
    ];
    expect(JSON.stringify(kept)).not.toContain(ticket);
    expect((await pc.audit()).find(({ action }) => action === 'live_view')).toMatchObject({
      args: { transport: 'jpeg', frames: 1 },
      detail: 'Desktop control has ended. The gateway stopped.',
    });
  });

  it("gets nothing when it is wrong, old or another connector's", async () => {
    const pc = await startChat(live.desktop);
    const other = await pc.connect(['pc.desktop'], 'other');
    await pc.ok('start_desktop_control');
    const getsNothing = async (pass, why) => {
      expect(await whole(pc, 'live_frame', pass)).toEqual(refusal(why));
      expect(await whole(pc, 'live_offer', { ...pass, offer: '' })).toEqual(refusal(why));
      const { frames, notices } = await (await openSocket(pc, pass)).closed;
      expect([frames, notices]).toEqual([[], [{ over: why }]]);
    };
    const [old, good] = [await passOf(pc), await passOf(pc)];
    await getsNothing({ ...good, ticket: 'x'.repeat(40) }, 'This live view has ended.');
    await getsNothing({ ...good, ticket: '' }, 'This live view has ended.');
    await getsNothing(old, 'A newer card shows the desktop now.');
    for (const pass of [old, good])
      expect(await whole(pc, 'live_frame', pass, other.token)).toEqual(refusal('This live view has ended.'));
    expect((await other.call('show_live_view')).text).toMatch(/^Another connector controls/);
    expect(pc.children()).toHaveLength(1);

    await pc.ok('stop_desktop_control');
    expect(await pc.refused('show_live_view')).toContain('start_desktop_control');
    await pc.ok('start_desktop_control');
    await getsNothing(good, 'Desktop control has ended. The chat stopped it.');
  });

  it('serves one viewer at a time, the newest', async () => {
    const pc = await startInControl(live.desktop);
    const pass = await passOf(pc);
    const first = await openSocket(pc, pass);
    await until(() => first.frames.length > 0);
    expect((await whole(pc, 'live_frame', { ...pass, viewer: 'b' }))._meta.still.jpeg).toBeDefined();
    expect((await first.closed).notices.at(-1)).toEqual({ over: 'A newer card shows the desktop now.' });
    expect(await whole(pc, 'live_frame', pass)).toEqual(refusal('A newer card shows the desktop now.'));
  });
});

describe('the video', () => {
  it('starts few processes for a crowd of viewers', async () => {
    const pc = await startInControl(live.desktop);
    const pass = await passOf(pc);
    const crowd = await Promise.all(Array.from({ length: 12 }, () => openSocket(pc)));
    for (const [at, { socket }] of crowd.entries())
      socket.send(JSON.stringify({ ...pass, viewer: `v${at}` }));
    await until(() => crowd.filter(({ socket }) => socket.readyState === socket.OPEN).length <= 1);
    expect(pc.children().length).toBeLessThanOrEqual(5);
  });

  it('waits for a viewer that lags, goes on with the newest picture, and stops for one that is gone', async () => {
    const pc = await startInControl(live.desktop);
    const viewer = await openSocket(pc, await passOf(pc));
    await until(() => viewer.frames.length > 0);
    for (let change = 0; change < 20; change++) await live.pattern.advance().then(() => sleep(40));
    // Two may be on the link, and two in the encoder.
    expect(viewer.frames.length).toBeLessThanOrEqual(4);
    const before = viewer.frames.length;
    viewer.confirm();
    await until(() => viewer.frames.length > before);
    await viewer.closed;
    await until(() => !videoProcesses(pc.child.pid).ffmpeg);
    await stopsCapturing(pc);
    expect((await pc.audit()).findLast(({ action }) => action === 'live_view').detail).toBe(
      'The card fell silent.',
    );
  });

  it('is a few bytes from a still screen, and takes no input', async () => {
    const pc = await startInControl(live.desktop);
    const viewer = await openSocket(pc, await passOf(pc));
    viewer.confirms = true;
    await until(() => viewer.frames.length >= 5);
    expect(viewer.frames.at(-1).length).toBeLessThan(200);
    viewer.socket.send(JSON.stringify({ kind: 'click', at: { x: 1, y: 1 } }));
    expect((await viewer.closed).socket.readyState).toBe(viewer.socket.CLOSED);
  });
});

describe('the card collapses to the cause', () => {
  const JPEG = { ...WITHOUT.webrtc, ...WITHOUT.socket };
  const ENDED = 'Desktop control has ended.';
  const takeOver = () => live.desktop.owner.moveMouse();
  it.each([
    ['WebRTC', {}, takeOver, `${ENDED} You took over with the mouse or keyboard.`],
    [
      'WebRTC',
      {},
      (pc) => pc.json('connectors', 'revoke', pc.id),
      `${ENDED} This connector's access was revoked.`,
    ],
    ['WebSocket', WITHOUT.webrtc, (pc) => pc.stop(), `${ENDED} The gateway stopped.`],
    ['JPEG', JPEG, (pc) => pc.json('call', 'stop_desktop_control'), `${ENDED} You stopped it.`],
    ['JPEG', JPEG, (pc) => pc.json('pause'), 'Homeport is paused'],
  ])('over %s, case %#', async (transport, options, end, line) => {
    const pc = await startInControl(live.desktop);
    const card = await live.watch(pc, options);
    await card.uses(transport);
    await end(pc);
    await card.frame.getByText(line).waitFor();
    expect(await card.frame.locator('canvas, video').count()).toBe(0);
    expect(await card.text()).not.toContain('\n');
    await stopsCapturing(pc);
  });

  it('when the lease runs out, which neither watching nor show_live_view puts off', async () => {
    const pc = await startInControl(live.desktop, { config: { limits: { desktopIdleSeconds: 4 } } });
    const card = await live.watch(pc, JPEG);
    await card.frame.getByText(`${ENDED} It was not used for 4 s.`).waitFor();
    await pc.ok('start_desktop_control');
    await until(async () => (await pc.call('show_live_view')).isError);
    expect(await pc.refused('show_live_view')).toContain('not used for 4 s');
  });
});
