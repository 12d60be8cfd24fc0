// What the owner's tools give as data. Types alone, so that the console's page can import them.
import type { Scope } from '../../policy/scopes.ts';

export type Severity = 'info' | 'important' | 'critical';

export interface Notification {
  id: number;
  time: string;
  severity: Severity;
  /** The part or connector that it came from. */
  source: string;
  /** Redacted. */
  message: string;
  /** The place in the console that it opens, such as `/approvals/7k2m9x`. */
  link: string | null;
  seen: boolean;
}

/** What a push holds, as JSON. */
export interface PushMessage {
  /** The notification's. */
  id: number;
  severity: Severity;
  title: string;
  body: string;
  link: string;
  /** The same for every push about one problem, so that a repeat replaces the last. */
  tag: string;
  time: string;
}

export interface DeviceView {
  id: string;
  name: string;
  /** The host name at which it was paired, which is the only one that its passkey works for. */
  host: string;
  /** Whether it is a browser on the gateway's own PC. */
  atThisPc: boolean;
  pairedAt: string;
  lastSeenAt: string | null;
  /** `dead`: the push service no longer knows the subscription, so it was dropped. */
  push: 'none' | 'on' | 'dead';
  /** Why the last push failed, if it did. */
  pushProblem: string | null;
}

export interface ConnectorView {
  id: string;
  name: string;
  kind: 'oauth' | 'token';
  scopes: Scope[];
  asks: 'always' | 'destructive';
  createdAt: string;
  lastCallAt: string | null;
}

/** How an approval left the list. */
export interface Decision {
  /** `withdrawn`: cancelled by whoever asked, or ended by a pause, a revocation or a stop. */
  verdict: 'approved' | 'rejected' | 'expired' | 'withdrawn';
  at: string;
  /** The device, or `owner` at the command line. */
  by: string | null;
  answers: readonly string[];
  /** What came of an approved action. `text` is what its caller was told, redacted. Null for a question. */
  job: { state: 'running' | 'done' | 'failed'; text: string } | null;
}

export interface DigestItem {
  /** `waiting` is for the owner to answer. */
  state: 'waiting' | 'wrong' | 'working';
  /** One line. */
  text: string;
  link?: string | undefined;
}

export interface Digest {
  name: string;
  paused: boolean;
  /** Who controls the desktop. */
  desktop: { id: string; name: string } | null;
  unseenNotifications: number;
  /** Waiting first, then wrong, then working. */
  items: (DigestItem & { section: string })[];
}

/** What a check of the whole chain found. `unknown`: the earlier head was removed for its age. */
export interface ChainCheck {
  status: 'intact' | 'changed' | 'unknown';
  message: string;
  /** The head now. Keep it in place of the earlier one only if intact, or when the owner says so. */
  head: { seq: number; hash: string };
}

/**
 * What may have changed. `state` is whatever the owner or a chat can change: the pause, the lease,
 * presence, connectors, devices, folders and settings.
 */
export type Topic =
  | 'approvals'
  | 'notifications'
  | 'audit'
  | 'state'
  | 'health'
  | 'watches'
  | 'sessions'
  | `session:${string}`;
