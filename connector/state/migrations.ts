/** The schema of `state.db`, step by step. A released step never changes: add another. */
export const STATE_MIGRATIONS: readonly string[] = [
  `CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
   CREATE TABLE connectors (
     id TEXT PRIMARY KEY,
     name TEXT NOT NULL,
     kind TEXT NOT NULL,
     scopes TEXT NOT NULL,
     asks TEXT NOT NULL DEFAULT 'always',
     token_hash TEXT UNIQUE,
     created_at INTEGER NOT NULL,
     revoked_at INTEGER
   );
   CREATE TABLE pairing_codes (hash TEXT PRIMARY KEY, expires_at INTEGER NOT NULL);
   CREATE TABLE oauth_items (
     model TEXT NOT NULL,
     id_hash TEXT NOT NULL,
     grant_id TEXT,
     payload TEXT NOT NULL,
     consumed_at INTEGER,
     expires_at INTEGER NOT NULL,
     PRIMARY KEY (model, id_hash)
   );
   CREATE INDEX oauth_items_by_grant ON oauth_items (grant_id);
   CREATE TABLE notifications (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     time INTEGER NOT NULL,
     severity TEXT NOT NULL,
     source TEXT NOT NULL,
     message TEXT NOT NULL,
     seen INTEGER NOT NULL DEFAULT 0
   )`,
  `CREATE TABLE devices (
     id TEXT PRIMARY KEY,
     record TEXT NOT NULL
   );
   ALTER TABLE notifications ADD COLUMN problem TEXT;
   ALTER TABLE notifications ADD COLUMN link TEXT;
   ALTER TABLE notifications ADD COLUMN connector TEXT;
   ALTER TABLE notifications ADD COLUMN repeats INTEGER NOT NULL DEFAULT 0;
   CREATE INDEX notifications_by_problem ON notifications (problem);
   CREATE INDEX notifications_by_connector ON notifications (connector, time);
   CREATE INDEX repeating_notifications ON notifications (id) WHERE repeats;
   CREATE TABLE pushes (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     notification INTEGER NOT NULL,
     device TEXT NOT NULL,
     urgent INTEGER NOT NULL,
     attempts INTEGER NOT NULL DEFAULT 0,
     due_at INTEGER NOT NULL,
     expires_at INTEGER NOT NULL
   );
   CREATE TABLE alarms (problem TEXT NOT NULL, time INTEGER NOT NULL, urgent INTEGER NOT NULL)`,
  `CREATE TABLE agent_names (
     kind TEXT NOT NULL,
     target TEXT NOT NULL,
     alias TEXT,
     archived INTEGER,
     PRIMARY KEY (kind, target)
   )`,
  `CREATE TABLE watches (id TEXT PRIMARY KEY, body TEXT NOT NULL, ended_at INTEGER);
   CREATE TABLE wakes (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     watch TEXT NOT NULL,
     body TEXT NOT NULL,
     sending INTEGER NOT NULL
   );
   CREATE TABLE woken_sessions (session TEXT PRIMARY KEY, in_a_row INTEGER NOT NULL, times TEXT NOT NULL)`,
  'CREATE TABLE attachments (path TEXT PRIMARY KEY, bytes INTEGER NOT NULL, time INTEGER NOT NULL)',
];
