import { setTimeout as sleep } from 'node:timers/promises';
import { renderUnicodeCompact } from 'uqr';
import { latest, records } from '../../../audit/query.ts';
import { isProbeConnector } from '../../tunnel/probe.ts';
import { openLedger } from '../audit-reader.ts';
import { field } from '../output.ts';
import { ownerCall } from '../owner-call.ts';
import type { Guide } from './guide.ts';

const CLAUDE = `In claude.ai
1. Settings > Connectors (or Customize > Connectors) > Add custom connector.
2. Paste the URL, leave the advanced settings empty, then Add and Connect.
On Team and Enterprise plans, an owner adds the connector first.`;

const CHATGPT = `In ChatGPT, on the web
1. Settings > Apps > Advanced settings: turn on Developer mode.
2. Create app: paste the URL, choose OAuth, then Create.
3. In a chat, pick the app under + > Developer mode.
Plus and Pro plans may refuse the tools that act, such as notifications, watches, opening apps, commands that write and desktop control. Tools that only read are not affected.`;

export async function showHowToConnect(guide: Guide, url: string, withCode: boolean): Promise<void> {
  guide.say(CLAUDE);
  guide.say(CHATGPT);
  guide.draw(renderUnicodeCompact(url, { border: 2 }));
  await showAddress(guide, url, withCode);
}

export async function showAddress(guide: Guide, url: string, withCode: boolean): Promise<void> {
  const pairing = withCode ? await ownerCall('create_pairing_code') : undefined;
  const code = pairing
    ? `Pairing code   ${String(field(pairing.data, 'code'))}\nThe sign-in page asks for it. ${pairing.text}\nFor another: homeport pair`
    : 'The sign-in page asks for a code from: homeport pair';
  guide.done(`Connector URL  ${url}\n${code}`);
}

/** The audit log's newest record, from which to watch. */
export function ledgerPosition(): number {
  const db = openLedger();
  const position = latest(db, {}, 1)[0]?.seq ?? 0;
  db.close();
  return position;
}

/** Reports sign-ins and the first call after `position`. False when none came in time. */
export async function reportFirstCall(guide: Guide, position: number, seconds: number): Promise<boolean> {
  guide.say(
    'This PC is ready. Connect a chat and ask it: "How is my PC doing?"\nWaiting for that first call…',
  );
  const db = openLedger();
  const signedIn = new Set<string>();
  // An open console makes calls too, and they say nothing of a chat.
  const { data } = await ownerCall('list_devices');
  const devices = new Set(Array.isArray(data) ? data.map((device) => field(device, 'id')) : []);
  let seen = position;
  try {
    for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(250)) {
      for (const { seq, kind, caller, callerName, action, outcome, detail } of records(db, {}, seen)) {
        seen = seq;
        if (kind === 'sign-in' && action === 'consent' && outcome === 'ok' && !signedIn.has(caller)) {
          signedIn.add(caller);
          guide.done(`${callerName} has signed in.`);
        }
        if (action === 'add_device' && outcome === 'ok') {
          devices.add(caller);
          guide.done(`${callerName} is paired.`);
        }
        if (kind !== 'call' || isProbeConnector(caller) || devices.has(caller)) continue;
        const refusal = outcome === 'refused' || outcome === 'error' ? ` It was refused: ${detail}` : '';
        guide.done(`The first call arrived: ${callerName} called ${action}.${refusal}`);
        return true;
      }
    }
    return false;
  } finally {
    db.close();
  }
}
