import { EventEmitter } from 'node:events';
import type { Params, Result, VideoMethod } from '../../../desktop-helper/protocol.ts';
import {
  LINK_SILENCE_MS,
  type Notice,
  type VideoEvent,
  type VideoOptions,
} from '../../../desktop-helper/video/protocol.ts';
import { Refusal } from '../../../policy/refusal.ts';
import type { Control } from '../../helper/control.ts';
import { HelperProcess } from '../../helper/helper-process.ts';
import type { Log } from '../../state/log.ts';
import type { Acted } from './captions.ts';
import { type Failures, OVER, type Transport } from './transports.ts';

/** Long enough for a card to notice a dead link and come back by another. */
const SILENCE_MS = 2 * LINK_SILENCE_MS;

/** The video socket, as a viewing uses it. */
export interface Line {
  send(data: Buffer | Notice): void;
  close(): void;
}

export interface Setting {
  control: Control;
  options: VideoOptions;
  log: Log;
  /** The latest action's. */
  caption: string;
}

/** One card's spell of watching. It has a video process, which ends with it. */
export class Viewing extends EventEmitter<{ ended: [why: string] }> {
  readonly viewer: string;
  readonly startedAt = performance.now();
  readonly frames: Record<Transport, number> = { webrtc: 0, socket: 0, jpeg: 0 };
  bytes = 0;
  /** Once it has ended, this resolves when its process has too. */
  gone = Promise.resolve();
  /** As the card last reported them. */
  report: { transport: Transport; failures: Failures } | undefined;
  readonly #setting: Setting;
  readonly #silence = setTimeout(() => this.end('The card fell silent.'), SILENCE_MS);
  #video: { process: HelperProcess; prepared: Promise<unknown> } | undefined;
  #line: { id: number; line: Line } | undefined;
  #lines = 0;
  #over: string | undefined;

  constructor(viewer: string, setting: Setting) {
    super();
    this.viewer = viewer;
    this.#setting = setting;
  }

  async still(wanted: Params<'still'>): Promise<Result<'still'>> {
    const still = await this.#ask('still', wanted);
    if (still.jpeg) this.#count('jpeg', still.jpeg.length);
    return still;
  }

  async answer(params: Params<'answer'>): Promise<string> {
    return (await this.#ask('answer', params)).answer;
  }

  /** Sends video down the line, in place of any earlier one. */
  attach(line: Line): { heard(mark: number): void; detach(): void } {
    const id = ++this.#lines;
    this.#line?.line.close();
    this.#line = { id, line };
    this.#ask('openSocket', { id }).catch(() => line.close());
    return {
      heard: (mark) => {
        this.#silence.refresh();
        this.#tell('heardOnSocket', { id, mark });
      },
      detach: () => this.#tell('closeSocket', { id }),
    };
  }

  acted(acted: Acted): void {
    this.#setting.caption = acted.caption;
    this.#tell('acted', acted);
  }

  /** No frame passes the gateway after this. `isFinal` tells the card not to come back. */
  end(why: string, isFinal = false): void {
    if (this.#over !== undefined) return;
    this.#over = why;
    clearTimeout(this.#silence);
    if (isFinal) {
      this.#line?.line.send({ over: why });
      this.#tell('farewell', { over: why });
    }
    this.#line?.line.close();
    if (this.#video) this.gone = this.#video.process.close();
    this.#video = undefined;
    this.emit('ended', why);
  }

  async #ask<M extends VideoMethod>(method: M, params: Params<M>): Promise<Result<M>> {
    this.#checkOpen();
    this.#silence.refresh();
    const { process, prepared } = this.#video ?? this.#start();
    const [answer] = await Promise.all([process.ask(method, params), prepared]).finally(() =>
      this.#checkOpen(),
    );
    return answer;
  }

  #checkOpen(): void {
    if (this.#over !== undefined) throw new Refusal(OVER + this.#over);
  }

  /** Only to a process that is running, and with no answer. */
  #tell<M extends VideoMethod>(method: M, params: Params<M>): void {
    this.#video?.process.ask(method, params).catch(() => undefined);
  }

  /** Also after a crash, when the card comes back. */
  #start(): { process: HelperProcess; prepared: Promise<unknown> } {
    const { control, options, log, caption } = this.#setting;
    const process = new HelperProcess(control.sight.session, log, 'video');
    const video = (this.#video = { process, prepared: process.ask('prepare', options) });
    this.#tell('acted', { caption });
    video.prepared
      .then(() => control.ask('calm', {}))
      .then((calm) => process.ask('vouch', calm))
      .catch(() => undefined);
    process.on('video', (event) => this.#over === undefined && this.#hear(event));
    void process.gone.then(() => {
      this.#video = undefined;
      this.#line?.line.close();
    });
    return video;
  }

  #hear(event: VideoEvent): void {
    if ('socket' in event) {
      if (event.socket === this.#line?.id) this.#pass(event, this.#line.line);
    } else if ('ffmpegFailed' in event) {
      this.#setting.log.error({ errors: event.ffmpegFailed }, 'ffmpeg failed');
    } else if (event.peer === 'sent') this.#count('webrtc', event.bytes);
    else this.#silence.refresh();
  }

  #pass(event: Extract<VideoEvent, { socket: number }>, line: Line): void {
    if ('closed' in event) return line.close();
    if ('notice' in event) return line.send(event.notice);
    const frame = Buffer.from(event.frame, 'base64');
    this.#count('socket', frame.length);
    return line.send(frame);
  }

  #count(transport: Transport, bytes: number): void {
    this.frames[transport]++;
    this.bytes += bytes;
  }
}
