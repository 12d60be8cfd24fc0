import type { Ledger } from '../../../audit/ledger.ts';
import type { IceServer } from '../../../desktop-helper/video/protocol.ts';
import { Refusal } from '../../../policy/refusal.ts';
import type { Card } from '../../calls/card.ts';
import type { Control } from '../../helper/control.ts';
import type { Facts } from '../../state/facts.ts';
import { stunForCard, stunServer, turnServer } from '../../state/ice-servers.ts';
import type { Log } from '../../state/log.ts';
import { digest, randomText } from '../../state/secrets.ts';
import type { Settings } from '../../state/settings.ts';
import type { Programs } from '../../system/programs.ts';
import { endingForOwner, followActions } from './captions.ts';
import { findFfmpeg } from './ffmpeg.ts';
import { recordViewing } from './record.ts';
import { type Failures, type Invitation, OVER, REPLACED } from './transports.ts';
import { Viewing } from './viewing.ts';

export const SOCKET_PATH = '/video';
const TICKET_CHARACTERS = 40;
const REMEMBERED = 64;
/** Each viewing starts a process, and a socket can ask for them faster than they end. */
const MOST_ENDING = 3;

export interface LiveParts {
  settings: Settings;
  programs: Programs;
  facts: Facts;
  ledger: Ledger;
  log: Log;
  running: { port: number } | undefined;
}

/** A card's right to watch. `viewer` is the card's own random name for one spell of watching. */
export interface Pass {
  ticket: string;
  viewer: string;
}

/** Who may watch the desktop: the one card that holds the lease's latest ticket. */
export class LiveView {
  readonly card: Card = { name: 'live', title: 'Live desktop', connectsTo: () => this.#origins() };
  readonly #parts: LiveParts;
  /** Why a ticket's digest, or a viewer, is no longer let in, and whose it was. */
  readonly #retired = new Map<string, { holder: string; why: string }>();
  #lease: { control: Control; ticket: string; caption: string } | undefined;
  #viewing: Viewing | undefined;
  #ending = 0;

  constructor(parts: LiveParts) {
    this.#parts = parts;
  }

  get viewing(): Viewing | undefined {
    return this.#viewing;
  }

  get ruledOut(): Failures {
    const { settings, programs } = this.#parts;
    if (!findFfmpeg(programs)) return { webrtc: 'no-ffmpeg', socket: 'no-ffmpeg' };
    return settings.current.video.webrtc ? {} : { webrtc: 'turned-off' };
  }

  get servers(): IceServer[] {
    if (this.ruledOut.webrtc) return [];
    const { stun, turn } = this.#parts.settings.current.video;
    return [stunServer(stun), turnServer(turn)].filter((server) => server !== undefined);
  }

  /** The `_meta` for a new card. Every earlier ticket stops working. */
  invite(control: Control): { live: Invitation } {
    control.ended.throwIfAborted();
    const ticket = randomText(TICKET_CHARACTERS);
    this.#withdraw(REPLACED);
    this.#lease ??= this.#follow(control);
    this.#lease.ticket = digest(ticket);
    return {
      live: {
        ticket,
        pcName: this.#parts.settings.current.name,
        socketUrl: `${this.#origins()[0]}${SOCKET_PATH}`,
        ruledOut: this.ruledOut,
        stun: stunForCard(this.servers),
      },
    };
  }

  /** The socket has no caller: there the ticket alone is the proof. */
  admit(pass: Pass, callerId?: string): Viewing {
    const { control, caption } = this.#check(pass, callerId);
    if (this.#viewing?.viewer === pass.viewer) return this.#viewing;
    if (this.#ending >= MOST_ENDING)
      throw new Refusal('The live view is changing hands too fast. Trying again…');
    // The same card may be open on two devices.
    if (this.#viewing) this.#retire(this.#viewing.viewer, control, REPLACED);
    this.#viewing?.end(REPLACED, true);
    const { settings, programs, log } = this.#parts;
    const { protectedWindows } = control.sight;
    const { longestSide } = settings.current.video;
    const options = { protectedWindows, longestSide, ffmpeg: findFfmpeg(programs) };
    const viewing = new Viewing(pass.viewer, { control, options, log, caption });
    viewing.once('ended', (why) => {
      this.#viewing = undefined;
      this.#ending++;
      void viewing.gone.then(() => this.#ending--);
      recordViewing(this.#parts, control.holder, viewing, why);
    });
    return (this.#viewing = viewing);
  }

  /** For a card that is out of sight. It may come back under another name. */
  leave(pass: Pass, callerId: string): void {
    const why = 'The card went out of sight.';
    this.#retire(pass.viewer, this.#check(pass, callerId).control, why);
    if (this.#viewing?.viewer === pass.viewer) this.#viewing.end(why);
  }

  #check({ ticket, viewer }: Pass, callerId: string | undefined): { control: Control; caption: string } {
    const given = digest(ticket);
    const isCallers = (holder: string): boolean => callerId === undefined || callerId === holder;
    const lease = this.#lease;
    const isGood = lease?.ticket === given && isCallers(lease.control.holder.id);
    const retired = this.#retired.get(isGood ? viewer : given);
    if (isGood && !retired) return lease;
    throw new Refusal(
      OVER + (retired && isCallers(retired.holder) ? retired.why : 'This live view has ended.'),
    );
  }

  #follow(control: Control): { control: Control; ticket: string; caption: string } {
    const lease = { control, ticket: '', caption: '' };
    followActions(control, (acted) => {
      lease.caption = acted.caption;
      if (this.#lease === lease) this.#viewing?.acted(acted);
    });
    control.ended.addEventListener('abort', () => {
      this.#withdraw(endingForOwner(control.ended.reason));
      this.#lease = undefined;
    });
    return lease;
  }

  #withdraw(why: string): void {
    if (this.#lease) this.#retire(this.#lease.ticket, this.#lease.control, why);
    this.#viewing?.end(why, true);
  }

  #retire(key: string, { holder }: Control, why: string): void {
    this.#retired.set(key, { holder: holder.id, why });
    const [oldest] = this.#retired.keys();
    if (oldest !== undefined && this.#retired.size > REMEMBERED) this.#retired.delete(oldest);
  }

  /** The socket's origin comes first. Some hosts admit a socket only by its HTTP origin. */
  #origins(): string[] {
    const { settings, running } = this.#parts;
    const origin = settings.current.publicUrl ?? `http://127.0.0.1:${running?.port}`;
    return [origin.replace(/^http/, 'ws'), origin];
  }
}
