import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import type { Tool } from '../calls/tool.ts';
import type { Device, Devices } from '../state/devices.ts';
import { Challenges } from './challenges.ts';
import type { PasskeyOptions } from './protocol.ts';

const FRESH_MS = 120_000;

/** The part of a browser's answer that a new passkey and a used one share. */
export const credentialSchema = z.object({
  id: z.string(),
  rawId: z.string(),
  type: z.literal('public-key'),
});

const answerSchema = credentialSchema.extend({
  response: z.object({ clientDataJSON: z.string(), authenticatorData: z.string(), signature: z.string() }),
});

/** Only looking, taking access away and what is marked harmless go without, so a new tool is safe as it is. */
export const needsPasskey = ({ effect, harmless }: Tool): boolean =>
  !(harmless ?? (effect === 'reads' || effect === 'stops'));

/** One call, to the byte. */
export interface Purpose {
  device: Device;
  tool: string;
  bodyHash: string;
}

const keyOf = ({ device, tool, bodyHash }: Purpose): string => `${device.id} ${tool} ${bodyHash}`;

/** Checks that the owner unlocked their passkey just now, and for this very call. */
export class Passkeys {
  readonly #devices: Devices;
  readonly #challenges = new Challenges<string>(FRESH_MS);

  constructor(devices: Devices) {
    this.#devices = devices;
  }

  challenge(purpose: Purpose): PasskeyOptions {
    const challenge = randomBytes(32).toString('base64url');
    this.#challenges.keep(challenge, keyOf(purpose));
    // It loads while the owner unlocks the passkey.
    import('@simplewebauthn/server').catch(() => undefined);
    return {
      challenge,
      rpId: purpose.device.host,
      allowCredentials: [{ id: purpose.device.passkey.id, type: 'public-key' }],
      userVerification: 'required',
      timeout: FRESH_MS,
    };
  }

  async accepts(header: string, purpose: Purpose, origin: string): Promise<boolean> {
    const { verifyAuthenticationResponse } = await import('@simplewebauthn/server');
    const { id, passkey, host } = purpose.device;
    let counter: number;
    try {
      const answer = answerSchema.parse(JSON.parse(Buffer.from(header, 'base64url').toString()));
      const { verified, authenticationInfo } = await verifyAuthenticationResponse({
        response: { ...answer, clientExtensionResults: {} },
        expectedChallenge: (challenge) => this.#challenges.take(challenge) === keyOf(purpose),
        expectedOrigin: origin,
        expectedRPID: host,
        credential: { ...passkey, publicKey: new Uint8Array(Buffer.from(passkey.publicKey, 'base64url')) },
        requireUserVerification: true,
      });
      if (!verified) return false;
      counter = authenticationInfo.newCounter;
    } catch {
      // The library throws for every kind of wrong answer.
      return false;
    }
    this.#devices.update(id, { passkey: { ...passkey, counter } });
    return true;
  }
}
