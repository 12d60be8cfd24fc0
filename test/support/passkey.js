// A passkey in software, which answers as a browser and its authenticator would (WebAuthn level 2).
import { createHash, generateKeyPairSync, randomBytes, sign } from 'node:crypto';

const sha256 = (data) => createHash('sha256').update(data).digest();
const url = (bytes) => Buffer.from(bytes).toString('base64url');
const hex = (text) => Buffer.from(text, 'hex');
const cborText = (text) => Buffer.concat([Buffer.of(0x60 + text.length), Buffer.from(text)]);
const [PRESENT, VERIFIED, ATTESTED] = [0x01, 0x04, 0x40];

export class Passkey {
  id = randomBytes(16);
  keys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  /** Whether the user unlocks it, or only touches it. */
  verifies = true;
  uses = 0;

  constructor(origin) {
    this.origin = origin;
  }

  create({ challenge, rp }) {
    const { x, y } = this.keys.publicKey.export({ format: 'jwk' });
    const coseKey = [
      hex('a5010203262001215820'),
      Buffer.from(x, 'base64url'),
      hex('225820'),
      Buffer.from(y, 'base64url'),
    ];
    const data = Buffer.concat([
      this.#data(rp.id, ATTESTED),
      Buffer.alloc(16),
      Buffer.of(0, 16),
      this.id,
      ...coseKey,
    ]);
    const attestation = [
      hex('a3'),
      ...['fmt', 'none', 'attStmt'].map(cborText),
      hex('a0'),
      cborText('authData'),
      Buffer.of(0x58, data.length),
      data,
    ];
    return this.#answer({
      clientDataJSON: url(this.#clientData('webauthn.create', challenge)),
      attestationObject: url(Buffer.concat(attestation)),
    });
  }

  get({ challenge, rpId }) {
    this.uses++;
    const data = this.#data(rpId);
    const clientData = this.#clientData('webauthn.get', challenge);
    const signature = sign('sha256', Buffer.concat([data, sha256(clientData)]), this.keys.privateKey);
    return this.#answer({
      clientDataJSON: url(clientData),
      authenticatorData: url(data),
      signature: url(signature),
    });
  }

  /** The counter stays at zero, as a phone's does. */
  #data(rpId, flags = 0) {
    return Buffer.concat([
      sha256(rpId),
      Buffer.of(PRESENT | (this.verifies ? VERIFIED : 0) | flags),
      Buffer.alloc(4),
    ]);
  }

  #clientData(type, challenge) {
    return JSON.stringify({ type, challenge, origin: this.origin });
  }

  #answer(response) {
    return {
      id: url(this.id),
      rawId: url(this.id),
      type: 'public-key',
      response,
      clientExtensionResults: {},
    };
  }
}
