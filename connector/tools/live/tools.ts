import * as z from 'zod';
import { Refusal } from '../../../policy/refusal.ts';
import { text } from '../../calls/result.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import type { Lease } from '../../helper/lease.ts';
import type { Facts } from '../../state/facts.ts';
import type { LiveView } from './live-view.ts';
import { confined } from './offer.ts';
import { failuresSchema } from './record.ts';
import { PASS } from './socket.ts';
import { statusTool } from './status.ts';
import { TRANSPORTS } from './transports.ts';

const LONGEST_OFFER = 32_000;

/** Their answers are all in `_meta`, so that a model which calls one learns nothing. */
const FOR_THE_CARD = {
  scope: 'pc.desktop',
  effect: 'reads',
  description: 'For the live card.',
  cardsOnly: true,
  tallied: true,
  recordedByLength: ['ticket', 'offer'],
} as const;

function cardTools(live: LiveView): Tool[] {
  return [
    defineTool({
      ...FOR_THE_CARD,
      name: 'live_frame',
      input: { ...PASS, picture: z.number().default(0), scene: z.number().default(0) },
      async run({ picture, scene, ...pass }, { caller, limits }) {
        const maxBytes = Math.floor(limits.imageCharacters / 4) * 3;
        const still = await live.admit(pass, caller.id).still({ picture, scene, maxBytes });
        return { text: 'Sent to the card.', meta: { still } };
      },
    }),
    defineTool({
      ...FOR_THE_CARD,
      name: 'live_offer',
      input: { ...PASS, offer: z.string().max(LONGEST_OFFER) },
      async run({ offer, ...pass }, { caller }) {
        const viewing = live.admit(pass, caller.id);
        if (live.ruledOut.webrtc) throw new Refusal('WebRTC is turned off, or the PC has no ffmpeg.');
        const { servers } = live;
        const answer = await viewing.answer({ offer: confined(offer, servers), servers });
        return { text: 'Sent to the card.', meta: { answer } };
      },
    }),
    defineTool({
      ...FOR_THE_CARD,
      name: 'live_report',
      input: { ...PASS, transport: z.enum([...TRANSPORTS, 'none']), failures: failuresSchema.default({}) },
      run({ transport, failures, ...pass }, { caller }) {
        if (transport === 'none') live.leave(pass, caller.id);
        else live.admit(pass, caller.id).report = { transport, failures };
        return text('Noted.');
      },
    }),
  ];
}

export function liveTools({ live, lease, facts }: { live: LiveView; lease: Lease; facts: Facts }): Tool[] {
  return [
    defineTool({
      name: 'show_live_view',
      scope: 'pc.desktop',
      effect: 'reads',
      description:
        'Shows the user the live picture of the desktop again, while you control it. You do not see it.',
      card: live.card,
      input: {},
      run: (_, { caller }) => ({
        text: 'The user sees the desktop live, if this chat shows cards. To see it yourself, use take_screenshot.',
        meta: live.invite(lease.heldBy(caller)),
      }),
    }),
    ...cardTools(live),
    statusTool(live, facts),
  ];
}
