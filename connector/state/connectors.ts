import { setMaxListeners } from 'node:events';
import type { Database, Row } from '../../audit/schema.ts';
import { Refusal } from '../../policy/refusal.ts';
import { isScope, SCOPES, type Scope } from '../../policy/scopes.ts';
import type { Facts } from './facts.ts';
import { Withdrawals } from './withdrawals.ts';
import { digest, randomText } from './secrets.ts';

/** One grant of access: an OAuth sign-in or an issued token. */
export interface Connector {
  id: string;
  name: string;
  kind: 'oauth' | 'token';
  scopes: Scope[];
  /** Which of its actions wait for the owner. */
  asks: 'always' | 'destructive';
  createdAt: string;
}

export const TOKEN_PREFIX = 'hp_';
export const PAUSED = 'Homeport is paused by its owner, who can run: homeport resume';
export const REVOKED = "This connector's access was revoked. The owner can add the connector again.";

export const newConnectorId = (): string => randomText(8);

function toConnector(row: Row): Connector {
  return {
    id: String(row.id),
    name: String(row.name),
    kind: row.kind === 'oauth' ? 'oauth' : 'token',
    scopes: String(row.scopes).split(' ').filter(isScope),
    asks: row.asks === 'destructive' ? 'destructive' : 'always',
    createdAt: new Date(Number(row.created_at)).toISOString(),
  };
}

const inOrder = (scopes: readonly Scope[]): Scope[] => SCOPES.filter((scope) => scopes.includes(scope));

/**
 * Who has access, and the signals that end their work when it is taken away. This process is the
 * only writer, so the records are held in memory. Access is taken away there first and granted
 * there last: a full disk can neither keep it alive nor grant it unsaved.
 */
export class Connectors {
  readonly #db: Database;
  readonly #facts: Facts;
  readonly #byId = new Map<string, Connector>();
  readonly #idByToken = new Map<string, string>();
  readonly #controllers = new Map<string, Map<Scope | 'any', AbortController>>();
  readonly #withdrawals = new Withdrawals();
  #paused: boolean;

  constructor(db: Database, facts: Facts) {
    this.#db = db;
    this.#facts = facts;
    this.#paused = facts.get('paused') === 'true';
    this.#load(db.prepare('SELECT * FROM connectors WHERE revoked_at IS NULL ORDER BY rowid').all());
  }

  get paused(): boolean {
    return this.#paused;
  }

  setPaused(paused: boolean): void {
    if (paused) {
      this.#paused = true;
      for (const id of this.#controllers.keys()) this.#end(id, PAUSED);
      return this.#withdrawals.save(() => this.#facts.set('paused', String(this.#paused)));
    }
    this.#facts.set('paused', 'false');
    this.#paused = false;
  }

  add({ id, name, kind, scopes }: Omit<Connector, 'asks' | 'createdAt'>, token?: string): void {
    const insert = this.#db.prepare(
      'INSERT INTO connectors (id, name, kind, scopes, token_hash, created_at) VALUES (?, ?, ?, ?, ?, ?) RETURNING *',
    );
    this.#load(
      insert.all(id, name, kind, inOrder(scopes).join(' '), token ? digest(token) : null, Date.now()),
    );
  }

  issueToken(name: string, scopes: Scope[]): { id: string; token: string } {
    const issued = { id: newConnectorId(), token: TOKEN_PREFIX + randomText(52) };
    this.add({ id: issued.id, name, kind: 'token', scopes }, issued.token);
    return issued;
  }

  find(id: string): Connector | undefined {
    return this.#byId.get(id);
  }

  findByToken(token: string): Connector | undefined {
    return this.find(this.#idByToken.get(digest(token)) ?? '');
  }

  list(): Connector[] {
    return [...this.#byId.values()];
  }

  setScope(connector: Connector, scope: Scope, allowed: boolean): void {
    const scopes = inOrder(
      allowed ? [...connector.scopes, scope] : connector.scopes.filter((held) => held !== scope),
    );
    if (allowed) return this.#save({ ...connector, scopes });
    this.#byId.set(connector.id, { ...connector, scopes });
    this.#end(connector.id, `The owner took the ${scope} scope away from this connector.`, scope);
    this.#withdrawals.save(() => {
      const latest = this.find(connector.id);
      if (latest) this.#save(latest);
    });
  }

  setAsks(connector: Connector, asks: Connector['asks']): void {
    this.#save({ ...connector, asks });
  }

  revoke(id: string): void {
    this.#byId.delete(id);
    this.#end(id, REVOKED);
    this.#withdrawals.save(() => {
      this.#db
        .prepare('UPDATE connectors SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL')
        .run(Date.now(), id);
      this.#db.prepare('DELETE FROM oauth_items WHERE grant_id = ?').run(id);
    });
  }

  close(): void {
    this.#withdrawals.close();
  }

  /** Fires, with a Refusal as its reason, on revocation, on loss of the scope and on pause. */
  signal(id: string, scope: Scope | 'any'): AbortSignal {
    const controllers = this.#controllers.get(id) ?? new Map<Scope | 'any', AbortController>();
    let controller = controllers.get(scope);
    if (!controller) {
      controller = new AbortController();
      setMaxListeners(0, controller.signal);
      this.#controllers.set(id, controllers.set(scope, controller));
    }
    return controller.signal;
  }

  #load(rows: readonly Row[]): void {
    for (const row of rows) {
      this.#byId.set(String(row.id), toConnector(row));
      if (typeof row.token_hash === 'string') this.#idByToken.set(row.token_hash, String(row.id));
    }
  }

  #save(connector: Connector): void {
    const { id, scopes, asks } = connector;
    this.#db
      .prepare('UPDATE connectors SET scopes = ?, asks = ? WHERE id = ?')
      .run(scopes.join(' '), asks, id);
    this.#byId.set(id, connector);
  }

  #end(id: string, reason: string, only?: Scope): void {
    const controllers = this.#controllers.get(id);
    for (const [scope, controller] of controllers ?? []) {
      if (only !== undefined && scope !== only) continue;
      controllers?.delete(scope);
      controller.abort(new Refusal(reason));
    }
  }
}
