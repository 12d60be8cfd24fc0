import type { Database } from '../../audit/schema.ts';
import { digest, randomText } from './secrets.ts';

export const CODE_MINUTES = 10;

/**
 * One-time codes that prove the owner is at the consent page or a new device. At 60 bits they outlast any rate of
 * guessing, so wrong guesses need no lock-out, which a stranger could turn against the owner.
 */
export class PairingCodes {
  readonly #db: Database;
  readonly #prefix: string;
  /** Void, though the disk may still hold them. */
  readonly #withdrawn = new Set<string>();

  /** A code is good only for the purpose that it was issued for. */
  constructor(db: Database, purpose: 'connector' | 'device' = 'connector') {
    this.#db = db;
    this.#prefix = `${purpose}:`;
  }

  issue(): string {
    const code = randomText(12).toUpperCase();
    const now = Date.now();
    this.#db.prepare('DELETE FROM pairing_codes WHERE expires_at <= ?').run(now);
    this.#db
      .prepare('INSERT INTO pairing_codes VALUES (?, ?)')
      .run(this.#hash(code), now + CODE_MINUTES * 60_000);
    return code.replace(/.{4}(?!$)/g, '$&-');
  }

  isValid(typed: string): boolean {
    const hash = this.#hash(typed);
    const row = this.#db.prepare('SELECT expires_at FROM pairing_codes WHERE hash = ?').get(hash);
    const leftMs = Number(row?.expires_at) - Date.now();
    // A clock that is set far back must not keep it alive.
    return !this.#withdrawn.has(hash) && leftMs > 0 && leftMs <= 2 * CODE_MINUTES * 60_000;
  }

  /** Uses the code up. */
  redeem(typed: string): boolean {
    if (!this.isValid(typed)) return false;
    this.#remove(this.#hash(typed));
    return true;
  }

  /** Voids every unused code at once. Returns the write that makes it last. */
  withdrawAll(): () => void {
    const unused = this.#db.prepare('SELECT hash FROM pairing_codes WHERE hash LIKE ?');
    for (const { hash } of unused.all(`${this.#prefix}%`)) this.#withdrawn.add(String(hash));
    return () => {
      for (const hash of this.#withdrawn) this.#remove(hash);
    };
  }

  #remove(hash: string): void {
    this.#db.prepare('DELETE FROM pairing_codes WHERE hash = ?').run(hash);
    this.#withdrawn.delete(hash);
  }

  /** Case, spaces, dashes and look-alike letters do not matter. */
  #hash(typed: string): string {
    const code = typed
      .normalize('NFKC')
      .toUpperCase()
      .replace(/[\s\p{Pd}\p{Cf}]/gu, '')
      .replaceAll('O', '0')
      .replace(/[IL]/g, '1');
    return this.#prefix + digest(code);
  }
}
