import { createECDH, createHmac, ECDH } from 'node:crypto';
import { errorCode, Refusal } from '../../../policy/refusal.ts';
import type { Subscription } from '../../state/devices.ts';
import type { Facts } from '../../state/facts.ts';
import type { Settings } from '../../state/settings.ts';
import type { PushMessage } from '../views.ts';

/** A push service's answer, by what RFC 8030 has the sender do next. */
export type Answer =
  | { kind: 'taken' }
  | { kind: 'gone' | 'refused'; cause: string }
  | { kind: 'later'; cause: string; waitMs: number };

export interface Parcel {
  message: PushMessage;
  urgent: boolean;
  lifeMs: number;
  /** The console's host name. */
  host: string;
}

const BROWSER_SERVICES =
  /^https:\/\/(?:fcm\.googleapis\.com|jmt17\.google\.com|[a-z0-9.-]+\.(?:push\.apple\.com|push\.services\.mozilla\.com|notify\.windows\.com))$/;
const CURVE = 'prime256v1';
const TIMEOUT_MS = 15_000;
/** A token lasts 12 hours, and Apple asks for a new one no more than hourly. */
const TOKEN_MS = 6 * 3_600_000;

/** Refuses a subscription that cannot be encrypted for, or that would have the gateway post to any other host. */
export function checkSubscription({ endpoint, keys }: Subscription, settings: Settings): void {
  const { origin, username, password } = new URL(endpoint);
  if (
    username ||
    password ||
    !(BROWSER_SERVICES.test(origin) || settings.current.console.pushOrigins.includes(origin))
  )
    throw new Refusal(
      `${origin} is not a known push service. The owner can add it to the setting console.pushOrigins.`,
    );
  const point = Buffer.from(keys.p256dh, 'base64url');
  try {
    ECDH.convertKey(point, CURVE);
    if (point.length === 65 && Buffer.from(keys.auth, 'base64url').length === 16) return;
  } catch {
    // It is no point on the curve.
  }
  throw new Refusal(
    "The subscription's keys are not those of Web Push. Turn notifications off and on again.",
  );
}

/** The key by which push services know this gateway (RFC 8292), made on first use. */
export function serverKeys(facts: Facts): { publicKey: string; privateKey: string } {
  const pair = createECDH(CURVE);
  const privateKey = facts.ensure('push.key', () => {
    pair.generateKeys();
    // Node leaves out leading zeros.
    return Buffer.from(pair.getPrivateKey('hex').padStart(64, '0'), 'hex').toString('base64url');
  });
  pair.setPrivateKey(privateKey, 'base64url');
  return { privateKey, publicKey: pair.getPublicKey('base64url') };
}

/** `Retry-After` is seconds or a date. */
function askedWaitMs(header: string | null): number {
  const ms = /^\d+$/.test(header ?? '') ? Number(header) * 1000 : Date.parse(header ?? '') - Date.now();
  return ms > 0 ? Math.min(ms, 86_400_000) : 0;
}

function answerOf({ status, ok, headers }: Response): Answer {
  const cause = `The push service answered ${status}.`;
  if (ok) return { kind: 'taken' };
  if (status === 404 || status === 410) return { kind: 'gone', cause };
  // Microsoft's service throttles with 406.
  if (status >= 500 || [406, 408, 429].includes(status))
    return { kind: 'later', cause, waitMs: askedWaitMs(headers.get('retry-after')) };
  const hint =
    status === 401 || status === 403 ? " Check this PC's clock, or turn notifications off and on again." : '';
  return { kind: 'refused', cause: cause + hint };
}

/** Hands encrypted messages (RFC 8291) to the browsers' push services. */
export class PushServices {
  readonly #parts: { facts: Facts; settings: Settings };
  readonly #tokens = new Map<string, { authorization: string; madeAt: number }>();

  constructor(parts: { facts: Facts; settings: Settings }) {
    this.#parts = parts;
  }

  async send(subscription: Subscription, parcel: Parcel, signal: AbortSignal): Promise<Answer> {
    const { endpoint, keys } = subscription;
    try {
      checkSubscription(subscription, this.#parts.settings);
    } catch (error) {
      if (error instanceof Refusal) return { kind: 'refused', cause: error.message };
      throw error;
    }
    const { encrypt } = await import('web-push');
    const { cipherText } = encrypt(keys.p256dh, keys.auth, JSON.stringify(parcel.message), 'aes128gcm');
    const headers = {
      authorization: await this.#authorization(new URL(endpoint).origin, parcel.host),
      'content-encoding': 'aes128gcm',
      'content-type': 'application/octet-stream',
      // Microsoft's service refuses zero.
      ttl: String(Math.max(1, Math.round(parcel.lifeMs / 1000))),
      urgency: parcel.urgent ? 'high' : 'normal',
      // The service reads the topic, so it is keyed with a secret that only the device shares.
      topic: createHmac('sha256', keys.auth).update(parcel.message.tag).digest('base64url').slice(0, 32),
    };
    const giveUp = new AbortController();
    const abort = (): void => giveUp.abort();
    const timer = setTimeout(abort, TIMEOUT_MS);
    signal.addEventListener('abort', abort);
    try {
      signal.throwIfAborted();
      const body = new Uint8Array(cipherText);
      const response = await fetch(endpoint, {
        method: 'POST',
        headers,
        body,
        redirect: 'manual',
        signal: giveUp.signal,
      });
      await response.body?.cancel();
      return answerOf(response);
    } catch (error) {
      const code = errorCode(error instanceof Error && error.cause) ?? 'no answer';
      return { kind: 'later', cause: `The push service cannot be reached (${code}).`, waitMs: 0 };
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
  }

  async #authorization(audience: string, host: string): Promise<string> {
    const { getVapidHeaders } = await import('web-push');
    const known = this.#tokens.get(audience);
    if (known && Math.abs(Date.now() - known.madeAt) < TOKEN_MS) return known.authorization;
    const { publicKey, privateKey } = serverKeys(this.#parts.facts);
    // Apple refuses a contact at localhost.
    const contact = host === 'localhost' ? 'mailto:homeport@example.com' : `https://${host}`;
    const authorization = getVapidHeaders(
      audience,
      contact,
      publicKey,
      privateKey,
      'aes128gcm',
    ).Authorization;
    this.#tokens.set(audience, { authorization, madeAt: Date.now() });
    return authorization;
  }
}
