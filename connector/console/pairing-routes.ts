import { createPublicKey } from 'node:crypto';
import { Router } from 'express';
import * as z from 'zod';
import { OWNER } from '../calls/caller.ts';
import type { Device } from '../state/devices.ts';
import { CODE_MINUTES } from '../state/pairing-codes.ts';
import { randomText } from '../state/secrets.ts';
import { visible } from '../system/terminal-text.ts';
import { BAD_CODE } from '../tools/manage/device-tools.ts';
import { admit } from './admission.ts';
import { readJson } from './body.ts';
import { Challenges } from './challenges.ts';
import { Denial } from './denial.ts';
import type { ConsoleParts } from './parts.ts';
import { credentialSchema } from './passkeys.ts';
import { ROUTES } from './protocol.ts';

/** Ed25519, ES256 and RS256, which Windows Hello needs. */
const ALGORITHMS = [-8, -7, -257];

function isDeviceKey(spki: string): boolean {
  try {
    const key = createPublicKey({ key: Buffer.from(spki, 'base64url'), format: 'der', type: 'spki' });
    return key.asymmetricKeyDetails?.namedCurve === 'prime256v1';
  } catch {
    return false;
  }
}

const startSchema = z.object({ code: z.string().max(100) });
const finishSchema = startSchema.extend({
  name: z.string().transform((name) => visible(Array.from(name.trim()).slice(0, 64).join('')) || 'Device'),
  deviceKey: z.base64url().max(200).refine(isDeviceKey),
  passkey: credentialSchema.extend({
    response: z.object({ clientDataJSON: z.string(), attestationObject: z.string() }),
  }),
});

/** The only unsigned requests that do anything, and they need a code from the owner. */
export function pairingRoutes(parts: ConsoleParts): Router {
  const { devices, settings, tally, pipeline, consoleAddress } = parts;
  /** The id that each new passkey's device will have. */
  const ids = new Challenges<string>(CODE_MINUTES * 60_000);
  const requireCode = (code: string): void => {
    if (devices.codes.isValid(code)) return;
    tally.count('console: wrong pairing code');
    throw new Denial(403, BAD_CODE);
  };

  async function verified(
    answer: z.output<typeof finishSchema>['passkey'],
    origin: string,
  ): Promise<Pick<Device, 'id' | 'passkey'>> {
    const { verifyRegistrationResponse } = await import('@simplewebauthn/server');
    let id: string | undefined;
    const outcome = await verifyRegistrationResponse({
      response: { ...answer, clientExtensionResults: {} },
      expectedChallenge: (challenge) => (id = ids.take(challenge)) !== undefined,
      expectedOrigin: origin,
      expectedRPID: new URL(origin).hostname,
      requireUserVerification: true,
      supportedAlgorithmIDs: ALGORITHMS,
    }).catch(() => undefined);
    if (!id || !outcome?.verified)
      throw new Denial(
        403,
        'The passkey was not accepted. It must be unlocked by a fingerprint, face or PIN. Try again.',
      );
    const { credential } = outcome.registrationInfo;
    const publicKey = Buffer.from(credential.publicKey).toString('base64url');
    return { id, passkey: { id: credential.id, publicKey, counter: credential.counter } };
  }

  return Router()
    .post(ROUTES.pairStart, async (request, response) => {
      const { name, limits } = settings.current;
      const { code } = await readJson(request, response, {
        schema: startSchema,
        limit: limits.otherRequestBytes,
      });
      requireCode(code);
      const { generateRegistrationOptions } = await import('@simplewebauthn/server');
      const id = randomText(8);
      const options = await generateRegistrationOptions({
        rpName: 'Homeport',
        rpID: new URL(admit(request, parts)).hostname,
        // Its own for each device, or a synced keychain would replace the passkey of another.
        userID: new Uint8Array(Buffer.from(id)),
        userName: `Homeport on ${name} (${id})`,
        userDisplayName: `Homeport on ${name}`,
        attestationType: 'none',
        timeout: 300_000,
        authenticatorSelection: { residentKey: 'preferred', userVerification: 'required' },
        supportedAlgorithmIDs: ALGORITHMS,
      });
      ids.keep(options.challenge, id);
      response.json(options);
    })
    .post(ROUTES.pairFinish, async (request, response) => {
      const origin = admit(request, parts);
      const limit = settings.current.limits.otherRequestBytes;
      const { code, name, deviceKey, ...pairing } = await readJson(request, response, {
        schema: finishSchema,
        limit,
      });
      requireCode(code);
      const { id, passkey } = await verified(pairing.passkey, origin);
      const device = { id, name, atThisPc: consoleAddress.isFromThisPc(request, origin) };
      const args = { ...device, host: new URL(origin).hostname, code, deviceKey, passkey };
      const reply = await pipeline.call({ ...OWNER, device }, 'add_device', args);
      if (reply.isError) throw new Denial(403, reply.text);
      response.json({ id });
    });
}
