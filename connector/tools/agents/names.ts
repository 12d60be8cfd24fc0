import type { Database } from '../../../audit/schema.ts';
import { redact } from '../../../policy/redaction.ts';
import { Refusal } from '../../../policy/refusal.ts';

type Kind = 'session' | 'project';

interface Name {
  alias?: string;
  archived?: boolean;
}

const comparable = (alias: string): string =>
  alias.normalize('NFKC').trim().replace(/\s+/g, ' ').toLowerCase();

/** What the owner calls sessions and projects, and which are archived. The agents' files are never changed. */
export class Names {
  readonly #db: Database;
  readonly #onChange: () => void;
  #all: Record<Kind, Map<string, Name>> | undefined;

  constructor(db: Database, onChange: () => void) {
    this.#onChange = onChange;
    this.#db = db;
  }

  /** By session id, or by a project's real path. The map is replaced whenever a name changes. */
  of(kind: Kind): ReadonlyMap<string, Name> {
    if (!this.#all) {
      this.#all = { session: new Map(), project: new Map() };
      for (const { kind: saved, target, alias, archived } of this.#db
        .prepare('SELECT * FROM agent_names')
        .all()) {
        this.#all[saved === 'project' ? saved : 'session'].set(String(target), {
          alias: typeof alias === 'string' ? alias : undefined,
          archived: archived === null ? undefined : archived === 1,
        });
      }
    }
    return this.#all[kind];
  }

  /** The session or project that goes by an alias. */
  target(kind: Kind, alias: string): string | undefined {
    const wanted = comparable(alias);
    return [...this.of(kind)].find(([, name]) => name.alias && comparable(name.alias) === wanted)?.[0];
  }

  /** An empty alias removes it. One that something else had moves here, and that thing is returned. */
  setAlias(kind: Kind, target: string, typed: string): string | undefined {
    const alias = typed.trim().replace(/\s+/g, ' ');
    if (/^[\da-f-]{8,}$/i.test(alias) || /^(?:[~/\\]|\.\.?(?:$|[/\\])|[a-z]:[/\\])/i.test(alias))
      throw new Refusal(`${alias} looks like an id or a path. Choose another alias.`);
    if (redact(alias) !== alias) throw new Refusal('That looks like a secret. Choose another alias.');
    const holder = alias ? this.target(kind, alias) : undefined;
    if (holder) this.#set(kind, holder, 'alias', null);
    this.#set(kind, target, 'alias', alias || null);
    return holder === target ? undefined : holder;
  }

  setArchived(id: string, archived: boolean): void {
    this.#set('session', id, 'archived', Number(archived));
  }

  #set(kind: Kind, target: string, column: keyof Name, value: string | number | null): void {
    this.#db
      .prepare(
        `INSERT INTO agent_names (kind, target, ${column}) VALUES (?, ?, ?)
         ON CONFLICT DO UPDATE SET ${column} = excluded.${column}`,
      )
      .run(kind, target, value);
    this.#all = undefined;
    this.#onChange();
  }
}
