// What the console's page and its listener say to each other. It runs in both, so it imports only types.
import type {
  PublicKeyCredentialCreationOptionsJSON,
  PublicKeyCredentialRequestOptionsJSON,
  RegistrationResponseJSON,
} from '@simplewebauthn/server';
import type { Topic } from '../owner/views.ts';

export const ROUTES = {
  /** GET, unsigned. Answers `Hello`. */
  hello: '/api/hello',
  /** POST `{ code }`, unsigned. Answers the options for a new passkey, and leaves the code unused. */
  pairStart: '/api/pair/start',
  /** POST `Pairing`, unsigned. Answers `{ id }`. */
  pairFinish: '/api/pair/finish',
  /** POST a tool's arguments to this and its name, signed. Answers `CallReply`. */
  call: '/api/call/',
  /** POST `{ tool, bytes, bodyHash }`, signed. Answers the passkey options for a call too large to send twice. */
  challenge: '/api/challenge',
  /** A WebSocket. Its first message is the `Authorization` value of a GET with no body. */
  events: '/api/events',
} as const;

/** Holds the passkey's answer, as JSON in base64url. */
export const PASSKEY_HEADER = 'homeport-passkey';
export const AUTH_SCHEME = 'Homeport';
export const BEAT_SECONDS = 20;

export interface Hello {
  /** The PC's. */
  name: string;
  version: string;
  /** New at each start, so that nothing signed before a restart counts after it. */
  epoch: string;
  /** Milliseconds on the gateway's steady clock. Signatures use it, so a phone's clock may be wrong. */
  clock: number;
  /** The PC's time of day, for showing the time left. */
  now: number;
  /** The `applicationServerKey` for push, in base64url. */
  pushKey: string;
}

export interface Pairing {
  code: string;
  name: string;
  /** The public half of an ECDSA P-256 key, as SPKI in base64url. */
  deviceKey: string;
  passkey: RegistrationResponseJSON;
}

export type PairingOptions = PublicKeyCredentialCreationOptionsJSON;
export type PasskeyOptions = PublicKeyCredentialRequestOptionsJSON;

/** `Authorization: Homeport device.epoch.clock.nonce.bodyHash.signature` */
export interface Stamp {
  device: string;
  epoch: string;
  clock: number;
  nonce: string;
  /** SHA-256, in base64url. It lets the signature be checked before the body is read. */
  bodyHash: string;
}

export const stampText = ({ device, epoch, clock, nonce, bodyHash }: Stamp): string =>
  [device, epoch, clock, nonce, bodyHash].join('.');

/** What the device key signs, with SHA-256. */
export const signedText = (method: string, path: string, stamp: Stamp): string =>
  ['homeport-console-1', method, path, stampText(stamp)].join('\n');

export interface CallReply<Data = unknown> {
  text: string;
  isError: boolean;
  data?: Data;
}

/** The body of any answer but a 200. */
export interface Failure {
  /**
   * `stale`: say hello and sign again. `unpaired`: the device is unknown or revoked.
   * `passkey`: repeat the call with an answer to `options`. `refused`: anything else.
   */
  error: 'stale' | 'unpaired' | 'passkey' | 'refused';
  message: string;
  options?: PasskeyOptions;
}

/** Events say only what to read again. After `ready`, read all that is on screen: that is the catching up. */
export type ConsoleEvent = { type: 'ready' } | { type: 'changed'; topics: Topic[] } | { type: 'beat' };

/** The codes with which the listener closes a socket. */
export const CLOSED = { stale: 4000, unpaired: 4001, refused: 4002 } as const;
