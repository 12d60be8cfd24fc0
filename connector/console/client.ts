// A device's side of the protocol, for the page, its service worker and the tests.
import type { AuthenticationResponseJSON, RegistrationResponseJSON } from '@simplewebauthn/server';
import {
  AUTH_SCHEME,
  PASSKEY_HEADER,
  ROUTES,
  signedText,
  stampText,
  type CallReply,
  type Failure,
  type Hello,
  type Pairing,
  type PairingOptions,
  type PasskeyOptions,
} from './protocol.ts';

type Key = Parameters<typeof crypto.subtle.sign>[1];

/** What a device keeps. The key cannot be exported, but IndexedDB can store it. */
export interface Identity {
  id: string;
  key: Key;
}

export interface Surroundings {
  /** Empty for the page's own. */
  origin: string;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  createPasskey?: (options: PairingOptions) => Promise<RegistrationResponseJSON>;
  usePasskey?: (options: PasskeyOptions) => Promise<AuthenticationResponseJSON>;
}

/** The listener said no. A lost connection is fetch's own error. */
export class Refused extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

/** The smallest body that the listener can be set to take without a passkey. */
const SMALL_BYTES = 1024;

const utf8 = (text: string): Uint8Array<ArrayBuffer> => new Uint8Array(new TextEncoder().encode(text));
const base64url = (bytes: ArrayBuffer | Uint8Array): string =>
  btoa(String.fromCharCode(...new Uint8Array(bytes)))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');
const hashOf = async (body: string): Promise<string> =>
  base64url(await crypto.subtle.digest('SHA-256', utf8(body)));

/** The listener that served this code is trusted to keep to the protocol. */
const isAnswer = <T>(value: unknown): value is T => typeof value === 'object' && value !== null;

export class ConsoleClient {
  identity: Identity | undefined;
  readonly #around: Surroundings;
  #greeted: { hello: Hello; at: number } | undefined;

  constructor(around: Surroundings, identity?: Identity) {
    this.#around = around;
    this.identity = identity;
  }

  /** Asks anew. Calls do so by themselves when they need to; a socket should before each connection. */
  async hello(): Promise<Hello> {
    const hello = await this.#send<Hello>(ROUTES.hello, { method: 'GET' });
    this.#greeted = { hello, at: Date.now() };
    return hello;
  }

  /** Makes the device key and the passkey. The caller stores the result. */
  async pair(code: string, name: string): Promise<Identity> {
    const options = await this.#post<PairingOptions>(ROUTES.pairStart, JSON.stringify({ code }));
    const passkey = await this.#around.createPasskey?.(options);
    if (!passkey) throw new Error('No passkey can be made here.');
    const keys = await crypto.subtle.generateKey({ name: 'ECDSA', namedCurve: 'P-256' }, false, ['sign']);
    const deviceKey = base64url(await crypto.subtle.exportKey('spki', keys.publicKey));
    const pairing: Pairing = { code, name, deviceKey, passkey };
    const { id } = await this.#post<{ id: string }>(ROUTES.pairFinish, JSON.stringify(pairing));
    this.identity = { id, key: keys.privateKey };
    return this.identity;
  }

  /** Calls a tool as the owner, and asks for the passkey if the listener wants it. */
  async call<Data = unknown>(tool: string, args: object = {}): Promise<CallReply<Data>> {
    const path = ROUTES.call + tool;
    const body = JSON.stringify(args);
    let options: PasskeyOptions | undefined;
    const bytes = utf8(body).length;
    if (bytes > SMALL_BYTES) {
      const request = JSON.stringify({ tool, bytes, bodyHash: await hashOf(body) });
      ({ options } = await this.#signed<{ options?: PasskeyOptions }>(ROUTES.challenge, request));
    }
    try {
      if (!options) return await this.#signed(path, body);
    } catch (error) {
      options = error instanceof Refused ? error.failure.options : undefined;
      if (!options) throw error;
    }
    const answer = await this.#around.usePasskey?.(options);
    if (!answer) throw new Error('This needs a passkey, which cannot be used here.');
    return this.#signed(path, body, { [PASSKEY_HEADER]: base64url(utf8(JSON.stringify(answer))) });
  }

  /** The value of an `Authorization` header, good for one request. */
  async authorization(method: string, path: string, body = ''): Promise<string> {
    if (!this.identity) throw new Refused({ error: 'unpaired', message: 'This device is not paired.' });
    const { hello, at } = this.#greeted ?? { hello: await this.hello(), at: Date.now() };
    const stamp = {
      device: this.identity.id,
      epoch: hello.epoch,
      clock: Math.max(0, hello.clock + Date.now() - at),
      nonce: base64url(crypto.getRandomValues(new Uint8Array(16))),
      bodyHash: await hashOf(body),
    };
    const text = utf8(signedText(method, path, stamp));
    const signature = await crypto.subtle.sign({ name: 'ECDSA', hash: 'SHA-256' }, this.identity.key, text);
    return `${AUTH_SCHEME} ${stampText(stamp)}.${base64url(signature)}`;
  }

  async #signed<T>(path: string, body: string, headers: Record<string, string> = {}): Promise<T> {
    const attempt = async (): Promise<T> =>
      this.#post(path, body, { ...headers, authorization: await this.authorization('POST', path, body) });
    try {
      return await attempt();
    } catch (error) {
      // A stale request was not run, so it is safe to repeat.
      if (!(error instanceof Refused) || error.failure.error !== 'stale') throw error;
      await this.hello();
      return attempt();
    }
  }

  #post<T>(path: string, body: string, headers: Record<string, string> = {}): Promise<T> {
    return this.#send(path, {
      method: 'POST',
      body,
      headers: { ...headers, 'content-type': 'application/json' },
    });
  }

  async #send<T>(path: string, init: RequestInit): Promise<T> {
    const { origin, fetch: send = fetch } = this.#around;
    const response = await send(origin + path, { ...init, credentials: 'omit' });
    const answer: unknown = await response.json().catch(() => undefined);
    if (response.ok && isAnswer<T>(answer)) return answer;
    if (isAnswer<Failure>(answer)) throw new Refused(answer);
    // Tailscale answers for a gateway that is not running.
    throw new Error(`The gateway did not answer (HTTP ${response.status}).`);
  }
}
