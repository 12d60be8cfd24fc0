// The tools behind the console's Home, Approvals, Activity and Access screens.
import type { AuditRecord, Head } from '../../audit/record.ts';
import type { Scope } from '../../policy/scopes.ts';
import type { Approval } from '../owner/approvals.ts';
import type { Whereabouts } from '../owner/presence.ts';
import type * as View from '../owner/views.ts';
import type { PcHistory } from '../tools/dashboard/readings.ts';

export interface Call<Args, Data> {
  args: Args;
  data: Data;
}

type None = Record<string, never>;
type Id = { id: string };

export interface AuditQuery {
  /** A caller's id or name. */
  caller?: string;
  action?: string;
  kind?: AuditRecord['kind'];
  outcome?: AuditRecord['outcome'];
  /** ISO times. */
  since?: string;
  until?: string;
  /** Also the owner's own reads, most of which are the console's. */
  ownReads?: boolean;
  /** The last page's `next`. */
  before?: number;
  limit?: number;
}

/** Each group is read again on the topics that its comment names. */
export interface Calls {
  // approvals, notifications, state, health, watches, sessions
  get_digest: Call<None, View.Digest>;
  // health
  get_pc_history: Call<None, PcHistory>;
  // state, health
  get_presence: Call<None, Whereabouts>;
  set_setting: Call<{ key: string; value?: string }, unknown>;
  pause: Call<None, { paused: true }>;
  resume: Call<None, { paused: false }>;
  stop_desktop_control: Call<None, unknown>;

  // approvals
  list_approvals: Call<None, Approval[]>;
  /** Newest first. */
  list_decided_approvals: Call<None, (Approval & { decision: View.Decision })[]>;
  approve: Call<Id & { answers?: string[] }, Approval>;
  reject: Call<Id, Approval>;

  // notifications
  /** Newest first. */
  read_notifications: Call<
    { limit?: number; before?: number; severity?: View.Severity },
    { notifications: View.Notification[]; unseen: number; next: number | null }
  >;
  mark_notifications_seen: Call<{ ids: number[] } | { through: number }, { unseen: number }>;

  // audit
  /** Newest first. */
  query_audit: Call<AuditQuery, { records: AuditRecord[]; next: number | null }>;
  /** Hashes every record, so call it once a visit and let nothing wait for it. */
  check_audit_chain: Call<{ head?: Head }, View.ChainCheck>;

  // state
  list_connectors: Call<None, View.ConnectorView[]>;
  allow_scope: Call<Id & { scope: Scope }, unknown>;
  deny_scope: Call<Id & { scope: Scope }, unknown>;
  set_asking: Call<Id & { when: 'always' | 'destructive' }, unknown>;
  revoke_connector: Call<Id, unknown>;
  create_pairing_code: Call<None, { code: string }>;
  list_folders: Call<None, string[]>;
  add_folder: Call<{ path: string }, string[]>;
  remove_folder: Call<{ path: string }, string[]>;
  list_devices: Call<None, View.DeviceView[]>;
  revoke_device: Call<Id, unknown>;
  /** `link` is the console's address with `#/pair/CODE`. */
  create_device_code: Call<None, { code: string; url: string; link: string }>;
  /** For the calling device. Without a subscription it turns pushes off. */
  set_push: Call<{ subscription?: { endpoint: string; keys: { p256dh: string; auth: string } } }, unknown>;
  /** To the calling device, or from the command line to all. */
  send_test_push: Call<None, { pushed: boolean }>;
}
