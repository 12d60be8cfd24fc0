import type { Adapter, AdapterPayload } from 'oidc-provider';
import type { Database } from '../../audit/schema.ts';
import { digest } from '../state/secrets.ts';

// Hosts refresh in parallel with one token, so a just-used token stays valid briefly.
const REFRESH_GRACE_MS = 120_000;
/** More than a year of hourly refreshes. Past it a connector's oldest tokens are forgotten. */
const ITEMS_PER_GRANT = 10_000;

const isPayload = (value: unknown): value is AdapterPayload => typeof value === 'object' && value !== null;

/** For what is never stored: no browser session, so that each sign-in needs its own pairing code. */
export class NoStorage implements Adapter {
  async upsert(_id: string, _payload: AdapterPayload, _expiresIn?: number): Promise<void> {}
  async find(_id: string): Promise<AdapterPayload | undefined> {
    return undefined;
  }
  async findByUid(): Promise<undefined> {}
  async findByUserCode(): Promise<undefined> {}
  async consume(_id: string): Promise<void> {}
  async destroy(_id: string): Promise<void> {}
  async revokeByGrantId(_grantId: string): Promise<void> {}
}

/** One of the provider's models in SQLite. An id is a token or code, so only its hash is kept. */
export class Storage extends NoStorage {
  readonly #db: Database;
  readonly #model: string;

  constructor(db: Database, model: string) {
    super();
    this.#db = db;
    this.#model = model;
  }

  override async upsert(id: string, payload: AdapterPayload, expiresIn = 0): Promise<void> {
    // Anyone can start an interaction. It is stored only once a pairing code has opened it.
    if (this.#model !== 'Interaction' || (await this.find(id))) this.insert(id, payload, expiresIn);
  }

  insert(id: string, payload: AdapterPayload, expiresIn: number): void {
    const now = Date.now();
    const grantId = this.#model === 'Grant' ? id : (payload.grantId ?? null);
    this.#db
      .prepare(
        'INSERT OR REPLACE INTO oauth_items (model, id_hash, grant_id, payload, expires_at) VALUES (?, ?, ?, ?, ?)',
      )
      .run(
        this.#model,
        digest(id),
        grantId,
        JSON.stringify({ ...payload, jti: undefined }),
        now + expiresIn * 1000,
      );
    this.#db
      .prepare(
        `DELETE FROM oauth_items WHERE expires_at < ? OR rowid IN
           (SELECT rowid FROM oauth_items WHERE grant_id = ? AND model = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)`,
      )
      .run(now, grantId, this.#model, ITEMS_PER_GRANT);
  }

  override async find(id: string): Promise<AdapterPayload | undefined> {
    const row = this.#db
      .prepare('SELECT payload, consumed_at FROM oauth_items WHERE model = ? AND id_hash = ?')
      .get(this.#model, digest(id));
    const payload: unknown = row && JSON.parse(String(row.payload));
    if (!isPayload(payload)) return undefined;
    const usedAt = row?.consumed_at;
    const isSpent =
      typeof usedAt === 'number' &&
      (this.#model !== 'RefreshToken' || Math.abs(Date.now() - usedAt) > REFRESH_GRACE_MS);
    return { ...payload, jti: id, consumed: isSpent ? Math.floor(usedAt / 1000) : undefined };
  }

  override async consume(id: string): Promise<void> {
    this.#db
      .prepare(
        'UPDATE oauth_items SET consumed_at = coalesce(consumed_at, ?) WHERE model = ? AND id_hash = ?',
      )
      .run(Date.now(), this.#model, digest(id));
  }

  override async destroy(id: string): Promise<void> {
    this.#db.prepare('DELETE FROM oauth_items WHERE model = ? AND id_hash = ?').run(this.#model, digest(id));
  }

  override async revokeByGrantId(grantId: string): Promise<void> {
    this.#db.prepare('DELETE FROM oauth_items WHERE model = ? AND grant_id = ?').run(this.#model, grantId);
  }
}
