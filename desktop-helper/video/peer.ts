// The PC's end of a WebRTC connection: one video track out, and a data channel for notices.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type RTCDataChannel,
  RTCPeerConnection,
  RTCRtpHeaderExtensionParameters,
  type RTCRtpSender,
  RtpHeader,
  RtpPacket,
  useH264,
} from 'werift';
import { DesktopError } from '../back-end.ts';
import type { Frame } from './flv.ts';
import type { Carrier } from './outlet.ts';
import { payloads } from './packets.ts';
import { guardPorts } from './ports.ts';
import { type IceServer, isRelay, type Notice } from './protocol.ts';

/** Set to zero, it makes a browser show each frame as soon as it has it. */
const PLAYOUT_DELAY = 'http://www.webrtc.org/experiments/rtp-hdrext/playout-delay';
const TICKS_PER_MS = 90;
/** A router drops the tail of a longer burst. */
const [BURST, BURST_MS] = [12, 2];
const CONNECT_MS = 15_000;
/** For the last notice to leave. */
const CLOSING_MS = 100;

export interface PeerEvents {
  onOpen(): void;
  onMark(mark: number): void;
  onSent(bytes: number): void;
  onLostTrack(): void;
  onClosed(): void;
}

export class Peer implements Carrier {
  readonly #connection: RTCPeerConnection;
  readonly #sender: RTCRtpSender;
  readonly #servers: IceServer[];
  readonly #events: PeerEvents;
  readonly #deadline = setTimeout(() => this.close(), CONNECT_MS);
  #channel: RTCDataChannel | undefined;
  #extensions: RtpHeader['extensions'] = [];
  #sending = Promise.resolve();
  #sequence = 0;
  #closed = false;

  constructor(servers: IceServer[], events: PeerEvents) {
    this.#servers = servers;
    this.#events = events;
    const connection = (this.#connection = new RTCPeerConnection({
      iceServers: servers,
      iceAdditionalHostAddresses: ['127.0.0.1'],
      // For what comes through the relay, which has no port here.
      iceFilterStunResponse: (request): boolean => this.#isFromViewer(request.getAttributeValue('USERNAME')),
      iceFilterCandidatePair: ({ localCandidate, remoteCandidate: { host } }): boolean =>
        localCandidate.type === 'relay' || !isRelay(host, servers),
      bundlePolicy: 'max-bundle',
      codecs: { video: [useH264()] },
      headerExtensions: { video: [new RTCRtpHeaderExtensionParameters({ uri: PLAYOUT_DELAY })] },
    }));
    this.#sender = connection.addTransceiver('video', { direction: 'sendonly' }).sender;
    this.#sender.onPictureLossIndication.subscribe(() => events.onLostTrack());
    connection.onDataChannel.once((channel) => this.#open(channel));
    connection.connectionStateChange.subscribe((state) => {
      if (state === 'failed' || state === 'closed') this.close();
    });
  }

  async answer(offer: string): Promise<string> {
    const connection = this.#connection;
    try {
      await connection.setRemoteDescription({ type: 'offer', sdp: offer });
      for (const { connection: ice } of connection.iceTransports) {
        guardPorts(ice);
        // Given no STUN server, werift would use Google's.
        if (!this.#servers.some(({ urls }) => urls.startsWith('stun:'))) ice.stunServer = undefined;
      }
      await connection.setLocalDescription(await connection.createAnswer());
    } catch {
      this.close();
    }
    const answer = connection.localDescription?.sdp ?? '';
    if (this.#closed || !/ h264\//i.test(answer)) {
      this.close();
      throw new DesktopError('refused', 'That is no offer to receive H.264.');
    }
    const id = new RegExp(`^a=extmap:(\\d+) ${PLAYOUT_DELAY}`, 'm').exec(answer)?.[1];
    if (id) this.#extensions = [{ id: Number(id), payload: Buffer.alloc(3) }];
    return answer;
  }

  send(frame: Frame): void {
    const timestamp = Math.round(performance.now() * TICKS_PER_MS) >>> 0;
    this.#sending = this.#sending.then(() => this.#transmit(frame, timestamp)).catch(() => this.close());
  }

  /** A mark follows its frame, so that it waits in the same queues. */
  tell(notice: Notice): void {
    const say = (): void => {
      if (this.#channel?.readyState === 'open') this.#channel.send(JSON.stringify(notice));
    };
    if (notice.mark === undefined) say();
    else this.#sending = this.#sending.then(say);
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#deadline);
    setTimeout(() => void this.#connection.close().catch(() => {}), CLOSING_MS);
    this.#events.onClosed();
  }

  #isFromViewer(username: unknown): boolean {
    return this.#connection.iceTransports.some(
      ({ connection }) => username === `${connection.localUsername}:${connection.remoteUsername}`,
    );
  }

  #open(channel: RTCDataChannel): void {
    if (this.#closed) return;
    clearTimeout(this.#deadline);
    this.#channel = channel;
    channel.onMessage.subscribe((message) => this.#events.onMark(Number(message)));
    channel.stateChanged.subscribe((state) => {
      if (state === 'closed') this.close();
    });
    this.#events.onOpen();
  }

  async #transmit(frame: Frame, timestamp: number): Promise<void> {
    const parts = payloads(frame);
    for (const [index, payload] of parts.entries()) {
      if (index % BURST === BURST - 1) await sleep(BURST_MS);
      if (this.#closed) return;
      const header = new RtpHeader({
        sequenceNumber: this.#sequence++ & 0xffff,
        timestamp,
        marker: index === parts.length - 1,
        extensions: [...this.#extensions],
      });
      await this.#sender.sendRtp(new RtpPacket(header, payload));
    }
    this.#events.onSent(parts.reduce((sum, { length }) => sum + length, 0));
  }
}
