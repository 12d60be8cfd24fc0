import { ago } from '../../calls/phrases.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import type { Facts } from '../../state/facts.ts';
import { ffmpegProblem } from './ffmpeg.ts';
import type { LiveView } from './live-view.ts';
import { lastViewing } from './record.ts';
import { type Failures, TRANSPORT_NAMES, whyNotBetter } from './transports.ts';

export interface LiveStatus {
  detail: string;
  /** Given when the owner can do something for a better picture. */
  remedy?: string | undefined;
  /** Whether video can be encoded at all. */
  encodes: boolean;
}

function remedyFor(failures: Failures, live: LiveView): string | undefined {
  if (Object.values(failures).includes('ffmpeg-failed')) return "ffmpeg's own words are in gateway.log.";
  if (failures.webrtc !== 'unreachable') return undefined;
  const has = (kind: string): boolean => live.servers.some(({ urls }) => urls.startsWith(kind));
  if (has('turn')) return 'Check the address and password in video.turn.';
  return has('stun')
    ? "A firewall or a strict NAT is in the way. A TURN server gets round it: see video.turn in the manual's cards.md."
    : 'From another network WebRTC needs a STUN server: homeport config set video.stun HOST:PORT';
}

async function examine(
  live: LiveView,
  facts: Facts,
  ...run: Parameters<typeof ffmpegProblem>
): Promise<LiveStatus> {
  const problem = await ffmpegProblem(...run);
  if (problem) return { detail: problem.cause, remedy: problem.remedy, encodes: false };
  const [now, last] = [live.viewing?.report, lastViewing(facts)];
  const report = now ?? last;
  if (!report) return { detail: 'ffmpeg can encode video. No card has been watched yet.', encodes: true };
  const { transport, failures } = report;
  const when = now || !last ? 'A card is watching' : `The last card, ${ago(last.at)}, watched`;
  return {
    detail: [`${when} by ${TRANSPORT_NAMES[transport]}.`, ...whyNotBetter(transport, failures)].join(' '),
    // The socket carries the same video, so WebRTC is worth the owner's trouble only without it.
    remedy: transport === 'jpeg' ? remedyFor(failures, live) : undefined,
    encodes: true,
  };
}

export function statusTool(live: LiveView, facts: Facts): Tool {
  return defineTool({
    name: 'live_view_status',
    scope: 'owner',
    effect: 'reads',
    description: 'How the live card gets its picture, and why a better way failed.',
    input: {},
    async run(_, { programs, signal }) {
      const data = await examine(live, facts, programs, signal);
      return { text: [data.detail, data.remedy].filter(Boolean).join(' '), data };
    },
  });
}
