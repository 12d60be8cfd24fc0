// One viewing's pictures, by whichever ways the card asks for them.
import { DesktopError } from '../back-end.ts';
import { tellParent } from '../processes.ts';
import { annexB } from './flv.ts';
import { Outlet } from './outlet.ts';
import type { IceServer, VideoEvent, VideoOptions } from './protocol.ts';
import type { Stage } from './stage.ts';
import { Stills } from './stills.ts';
import { Stream } from './stream.ts';

const report = (event: VideoEvent): void => tellParent(event);

export class Broadcast {
  readonly stage: Stage;
  readonly stills: Stills;
  readonly #stream: Stream | undefined;
  #socket: { id: number; outlet: Outlet } | undefined;
  #peer: Outlet | undefined;

  constructor(stage: Stage, { ffmpeg, longestSide }: VideoOptions) {
    this.stage = stage;
    this.stills = new Stills(stage);
    const onFfmpegFailed = (ffmpegFailed: string): void => report({ event: 'video', ffmpegFailed });
    if (ffmpeg) this.#stream = new Stream(stage, { ffmpeg, longestSide, onFfmpegFailed });
  }

  /** The gateway holds the socket, and passes on these events. */
  openSocket(id: number): void {
    const stream = this.#video();
    if (this.#socket) stream.remove(this.#socket.outlet);
    const about = { event: 'video', socket: id } as const;
    const outlet = new Outlet({
      send: (frame) => report({ ...about, frame: annexB(frame).toString('base64') }),
      tell: (notice) => report({ ...about, notice }),
      close: () => report({ ...about, closed: true }),
    });
    this.#socket = { id, outlet };
    stream.add(outlet);
  }

  closeSocket(id: number): void {
    if (this.#socket?.id === id) this.#stream?.remove(this.#socket.outlet);
  }

  heardOnSocket(id: number, mark: number): void {
    if (this.#socket?.id === id) this.#heard(this.#socket.outlet, mark);
  }

  async answer(offer: string, servers: IceServer[]): Promise<string> {
    const stream = this.#video();
    const { Peer } = await import('./peer.ts');
    this.#peer?.carrier.close();
    const peer = new Peer(servers, {
      onOpen: () => stream.add(outlet),
      onMark: (mark) => {
        this.#heard(outlet, mark);
        report({ event: 'video', peer: 'heard' });
      },
      onSent: (bytes) => report({ event: 'video', peer: 'sent', bytes }),
      onLostTrack: () => stream.sendKeyFrame(),
      onClosed: () => stream.remove(outlet),
    });
    const outlet: Outlet = (this.#peer = new Outlet(peer));
    return peer.answer(offer);
  }

  close(over?: string): void {
    this.#stream?.close(over ? { over } : undefined);
    this.#peer?.carrier.close();
    this.stills.rest();
  }

  #heard(outlet: Outlet, mark: number): void {
    outlet.heard(mark);
    if (mark === 1) this.stills.rest();
    this.stage.bell.ring();
  }

  #video(): Stream {
    if (!this.#stream) throw new DesktopError('refused', 'Video needs ffmpeg.');
    return this.#stream;
  }
}
