import { verify } from 'node:crypto';
import { UNPAIRED, type Device } from '../state/devices.ts';
import { randomText } from '../state/secrets.ts';
import { Denial } from './denial.ts';
import type { ConsoleParts } from './parts.ts';
import { AUTH_SCHEME, signedText } from './protocol.ts';

const HEADER = new RegExp(
  `^${AUTH_SCHEME} (\\w{1,32})\\.(\\w{1,32})\\.(\\d{1,15})\\.([\\w-]{16,64})\\.([\\w-]{43})\\.([\\w-]{86})$`,
);
const WINDOW_MS = 60_000;

export interface Signed {
  device: Device;
  bodyHash: string;
}

/**
 * Checks that a request is a device's own, and new. The used nonces need no disk, because a
 * restart changes the epoch; and the clock is steady, so setting the time revives none.
 */
export class Signatures {
  readonly epoch = randomText(26);
  readonly #parts: ConsoleParts;
  /** When each nonce was used, oldest first. */
  readonly #used = new Map<string, number>();

  constructor(parts: ConsoleParts) {
    this.#parts = parts;
  }

  get clock(): number {
    return Math.round(performance.now());
  }

  check(authorization: string | undefined, method: string, path: string, origin: string): Signed {
    const { devices, tally } = this.#parts;
    const deny = (what: string, message: string, error: Denial['failure']['error'] = 'refused'): never => {
      tally.count(`console: ${what}`);
      throw new Denial(401, message, { error });
    };
    const [, id, epoch = '', time, nonce = '', bodyHash = '', signature = ''] =
      HEADER.exec(authorization ?? '') ?? [];
    if (!id) return deny('unsigned request', 'The request is not signed by a device.');
    const device = devices.find(id);
    if (device?.host !== new URL(origin).hostname) return deny('unknown device', UNPAIRED, 'unpaired');

    const clock = Number(time);
    const text = Buffer.from(signedText(method, path, { device: id, epoch, clock, nonce, bodyHash }));
    const key = Buffer.from(device.deviceKey, 'base64url');
    const options = { key, format: 'der', type: 'spki', dsaEncoding: 'ieee-p1363' } as const;
    if (!verify('sha256', text, options, Buffer.from(signature, 'base64url')))
      deny('bad signature', "The signature is not this device's.");
    if (epoch !== this.epoch || Math.abs(clock - this.clock) > WINDOW_MS)
      deny('stale request', 'The request was signed too long ago, or before a restart.', 'stale');
    if (!this.#use(`${id}.${nonce}`)) deny('replayed request', 'This request was made before.');
    return { device, bodyHash };
  }

  #use(nonce: string): boolean {
    const now = this.clock;
    for (const [old, at] of this.#used) {
      if (now - at <= 2 * WINDOW_MS) break;
      this.#used.delete(old);
    }
    return !this.#used.has(nonce) && Boolean(this.#used.set(nonce, now));
  }
}
