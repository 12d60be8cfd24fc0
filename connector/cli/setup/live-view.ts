import { liveStatus } from '../doctor/live-view-check.ts';
import { callAsOwner, ownerCall } from '../owner-call.ts';
import type { Guide, Questions } from './guide.ts';

const CHOICES = [
  { value: '', label: 'None', hint: 'video still comes through the tunnel' },
  { value: 'stun.cloudflare.com:3478', label: "Cloudflare's" },
  { value: 'stun.l.google.com:19302', label: "Google's" },
];

async function offerStun(ask: Questions): Promise<string | undefined> {
  if ((await ownerCall('get_settings', { key: 'video.stun' })).data) return undefined;
  const question =
    "Use a STUN server for the live view? It lets video go direct from other networks, and learns your and the viewer's IP addresses.";
  return (await ask.one(question, CHOICES)) || undefined;
}

/** Says nothing on a PC whose desktop cannot be controlled. */
export async function prepareLiveView(guide: Guide, given: string | undefined): Promise<void> {
  let stun = given;
  if (!(await callAsOwner('desktop_status')).isError) {
    const { encodes, detail, remedy } = await liveStatus();
    if (!encodes) guide.say(`${detail} ${remedy}`);
    if (guide.ask) stun ??= await offerStun(guide.ask);
  }
  if (stun === undefined) return;
  await ownerCall('set_setting', { key: 'video.stun', value: stun });
  guide.done(`The live view uses ${stun ? `the STUN server ${stun}` : 'no STUN server'}.`);
}
