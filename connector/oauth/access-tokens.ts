import { jwtVerify } from 'jose';
import { TOKEN_PREFIX, type Connector, type Connectors } from '../state/connectors.ts';
import { TOKEN_ALGORITHM, type Keys } from './keys.ts';
import { resourceOf } from './origin.ts';

interface Verified {
  connectorId: string;
  origin: string;
  expiresAt: number;
}

export const ACCESS_SECONDS = 3600;
const REMEMBERED = 1000;

/** Finds the connector behind a bearer token. */
export class AccessTokens {
  readonly #keys: Keys;
  readonly #connectors: Connectors;
  // Only the signature check is remembered. The clock and the connector's record are read each time.
  readonly #verified = new Map<string, Verified>();

  constructor(keys: Keys, connectors: Connectors) {
    this.#keys = keys;
    this.#connectors = connectors;
  }

  /** Whether the token is known to be a connector's, without the cost of checking a signature. */
  isFamiliar(token: string): boolean {
    const connector = token.startsWith(TOKEN_PREFIX)
      ? this.#connectors.findByToken(token)
      : this.#connectors.find(this.#verified.get(token)?.connectorId ?? '');
    return connector !== undefined;
  }

  async connectorOf(token: string, origin: string): Promise<Connector | undefined> {
    if (token.startsWith(TOKEN_PREFIX)) return this.#connectors.findByToken(token);
    const verified = this.#verified.get(token) ?? (await this.#verify(token, origin));
    if (verified?.origin !== origin) return undefined;
    const leftMs = verified.expiresAt - Date.now();
    // One that was made while the clock was far ahead would outlive its hour. The chat just refreshes it.
    if (leftMs <= 0 || leftMs > 2 * ACCESS_SECONDS * 1000) return undefined;
    return this.#connectors.find(verified.connectorId);
  }

  async #verify(token: string, origin: string): Promise<Verified | undefined> {
    const expected = {
      issuer: origin,
      audience: resourceOf(origin),
      algorithms: [TOKEN_ALGORITHM],
      typ: 'at+jwt',
    };
    const { sub, exp } =
      (await jwtVerify(token, this.#keys.verifying, expected).catch(() => undefined))?.payload ?? {};
    if (!sub || !exp) return undefined;
    const verified = { connectorId: sub, origin, expiresAt: exp * 1000 };
    if (this.#verified.size >= REMEMBERED) this.#verified.clear();
    this.#verified.set(token, verified);
    return verified;
  }
}
