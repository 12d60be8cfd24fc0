// Keeps a picture coming by the best transport that works. Each transport is tried for as long as
// no better one has a picture, so a fall from the top is caught at once by those below.
import type { Host } from '../../../cards/host.ts';
import {
  type Failure,
  type Failures,
  type Invitation,
  OVER,
  type Transport,
  TRANSPORTS,
} from '../transports.ts';
import { jpegLink } from './jpeg-link.ts';
import type { Attempt, Link, Surface } from './link.ts';
import { socketLink } from './socket-link.ts';
import type { View } from './view.ts';
import { webrtcLink } from './webrtc-link.ts';

const LINKS: Record<Transport, Link> = { webrtc: webrtcLink, socket: socketLink, jpeg: jpegLink };
/** The wait after a failure doubles from the first of these to the second. */
const RETRY_MS: Record<Transport, [number, number]> = {
  webrtc: [2000, 120_000],
  socket: [250, 30_000],
  jpeg: [250, 10_000],
};
/** Loading WebRTC keeps the PC busy for a moment, so it waits for the first picture, up to this long. */
const HEAD_START_MS = 3000;
/** A link that lasted this long was sound, so its loss starts the waits afresh. */
const SOUND_MS = 5000;
/** After this many failures in a row of the last resort, the card shrinks to a line. */
const PATIENT_TRIES = 3;
const FOR_GOOD = new Set<Failure | undefined>(['no-ffmpeg', 'turned-off', 'unsupported', 'blocked']);

const randomName = (): string => crypto.getRandomValues(new Uint32Array(2)).join('-');

interface LadderParts {
  host: Host;
  invitation: Invitation;
  view: View;
  onOver(why: string): void;
}

/** One spell of watching. */
export class Ladder {
  readonly #parts: LadderParts;
  readonly #pass: Attempt['pass'];
  readonly #failures: Failures;
  readonly #attempts = new Map<Transport, AbortController>();
  readonly #timers = new Map<Transport, ReturnType<typeof setTimeout>>();
  readonly #tries = { webrtc: 0, socket: 0, jpeg: 0 };
  #shown: { transport: Transport; since: number } | undefined;
  #reported = '';
  #stopped = false;

  constructor(parts: LadderParts) {
    this.#parts = parts;
    this.#pass = { ticket: parts.invitation.ticket, viewer: randomName() };
    this.#failures = { ...parts.invitation.ruledOut };
    this.#after('webrtc', HEAD_START_MS);
    this.#climb();
  }

  /** Tells the PC that nobody is watching. */
  leave(): void {
    if (!this.#stopped) this.#report({ transport: 'none' });
    this.#stop();
    this.#parts.view.showLoss(false);
  }

  #stop(): void {
    this.#stopped = true;
    for (const transport of TRANSPORTS) this.#drop(transport);
  }

  #drop(transport: Transport): void {
    this.#attempts.get(transport)?.abort();
    this.#attempts.delete(transport);
  }

  #after(transport: Transport, ms: number): void {
    const retry = (): void => {
      this.#timers.delete(transport);
      this.#climb();
    };
    this.#timers.set(transport, setTimeout(retry, ms));
  }

  #climb(): void {
    if (this.#stopped) return;
    const rank = this.#shown ? TRANSPORTS.indexOf(this.#shown.transport) : Infinity;
    for (const [index, transport] of TRANSPORTS.entries()) {
      const isBusy = this.#attempts.has(transport) || this.#timers.has(transport);
      if (index > rank) this.#drop(transport);
      else if (!isBusy && !FOR_GOOD.has(this.#failures[transport])) this.#attempt(transport);
    }
  }

  #attempt(transport: Transport): void {
    const { host, invitation, view } = this.#parts;
    const controller = new AbortController();
    const { signal } = controller;
    this.#attempts.set(transport, controller);
    const whileOn =
      <T>(act: (value: T) => void) =>
      (value: T): void => {
        if (!signal.aborted) act(value);
      };
    const fail = whileOn((failure: Failure) => this.#failed(transport, failure));
    const onOver = whileOn((why: string) => {
      this.#stop();
      this.#parts.onOver(why);
    });
    LINKS[transport]({
      host,
      invitation,
      pass: this.#pass,
      signal,
      fail,
      onOver,
      onPicture: whileOn((surface) => this.#pictured(transport, surface)),
      onScene: whileOn((scene) => view.showScene(scene)),
      onRefused: whileOn((text) => {
        if (text.startsWith(OVER)) return onOver(text.slice(OVER.length));
        fail('dropped');
        return view.collapse(text);
      }),
    }).catch(() => fail('unreachable'));
  }

  #pictured(transport: Transport, surface: Surface): void {
    if (this.#shown?.transport === transport) return;
    this.#shown = { transport, since: performance.now() };
    delete this.#failures[transport];
    if (!this.#failures.webrtc) {
      clearTimeout(this.#timers.get('webrtc'));
      this.#timers.delete('webrtc');
    }
    this.#parts.view.showPicture(surface);
    this.#changed();
  }

  #failed(transport: Transport, failure: Failure): void {
    this.#drop(transport);
    this.#failures[transport] = failure;
    if (this.#shown?.transport === transport) {
      if (performance.now() - this.#shown.since > SOUND_MS) this.#tries[transport] = 0;
      this.#shown = undefined;
    }
    const [first, longest] = RETRY_MS[transport];
    // An ffmpeg that has failed again and again is not about to work.
    const tries = failure === 'ffmpeg-failed' ? Infinity : this.#tries[transport]++;
    this.#after(transport, Math.min(longest, first * 2 ** tries));
    if (transport === 'jpeg' && !this.#shown) this.#parts.view.showLoss(tries >= PATIENT_TRIES);
    this.#changed();
  }

  #changed(): void {
    const transport = this.#shown?.transport;
    this.#parts.view.showTransport(transport, this.#failures);
    if (transport) this.#report({ transport, failures: this.#failures });
    this.#climb();
  }

  #report(report: object): void {
    if (JSON.stringify(report) === this.#reported) return;
    this.#reported = JSON.stringify(report);
    this.#parts.host.call('live_report', { ...this.#pass, ...report }).catch(() => (this.#reported = ''));
  }
}
