import { EventEmitter, setMaxListeners } from 'node:events';
import * as z from 'zod';
import type { Database } from '../../audit/schema.ts';
import { Refusal } from '../../policy/refusal.ts';
import { PairingCodes } from './pairing-codes.ts';
import { Withdrawals } from './withdrawals.ts';

const base64url = z.base64url().max(2000);

export const subscriptionSchema = z.object({
  endpoint: z.url().max(4000),
  keys: z.object({ p256dh: z.string().max(200), auth: z.string().max(200) }),
});

/** What pairing establishes. It holds public keys only. */
export const pairedSchema = z.object({
  id: z.string().regex(/^\w{1,32}$/),
  name: z.string().min(1).max(400),
  host: z.string().max(300),
  atThisPc: z.boolean(),
  deviceKey: base64url,
  passkey: z.object({ id: base64url, publicKey: base64url, counter: z.number() }),
});

const deviceSchema = pairedSchema.extend({
  pairedAt: z.string(),
  subscription: z.union([subscriptionSchema, z.enum(['none', 'dead'])]),
  pushProblem: z.string().nullable(),
});

export type Subscription = z.output<typeof subscriptionSchema>;
export type Device = z.output<typeof deviceSchema>;

export const UNPAIRED =
  'This device is not paired, or was revoked. To pair it, run at the PC: homeport console';

/** The owner's paired browsers. As with connectors, access ends in memory first and begins there last. */
export class Devices extends EventEmitter<{ changed: [] }> {
  readonly codes: PairingCodes;
  readonly #db: Database;
  readonly #connectorCodes: PairingCodes;
  readonly #byId = new Map<string, Device>();
  readonly #controllers = new Map<string, AbortController>();
  readonly #withdrawals = new Withdrawals();

  constructor(db: Database, connectorCodes: PairingCodes) {
    super();
    this.#db = db;
    this.#connectorCodes = connectorCodes;
    this.codes = new PairingCodes(db, 'device');
    for (const { record } of db.prepare('SELECT record FROM devices ORDER BY rowid').all()) {
      const device = deviceSchema.parse(JSON.parse(String(record)));
      this.#byId.set(device.id, device);
    }
  }

  find(id: string): Device | undefined {
    return this.#byId.get(id);
  }

  list(): Device[] {
    return [...this.#byId.values()];
  }

  /** The ids of those that take pushes. */
  subscribed(): string[] {
    return this.list().flatMap(({ id, subscription }) => (typeof subscription === 'string' ? [] : id));
  }

  add(paired: z.output<typeof pairedSchema>): void {
    const pairedAt = new Date().toISOString();
    const device: Device = { ...paired, pairedAt, subscription: 'none', pushProblem: null };
    this.#db.prepare('INSERT INTO devices VALUES (?, ?)').run(device.id, JSON.stringify(device));
    this.#byId.set(device.id, device);
    this.emit('changed');
  }

  /** Does nothing to a device that has been revoked meanwhile. */
  update(id: string, change: Partial<Pick<Device, 'passkey' | 'subscription' | 'pushProblem'>>): void {
    const before = this.find(id);
    const device = before && { ...before, ...change };
    const record = JSON.stringify(device);
    if (!device || record === JSON.stringify(before)) return;
    this.#db.prepare('UPDATE devices SET record = ? WHERE id = ?').run(record, id);
    this.#byId.set(id, device);
    this.emit('changed');
  }

  revoke(id: string): void {
    this.#byId.delete(id);
    this.#controllers.get(id)?.abort(new Refusal(UNPAIRED));
    this.#controllers.delete(id);
    // It may have made a code, with which it could come back as a device or a connector.
    const removals = [this.codes.withdrawAll(), this.#connectorCodes.withdrawAll()];
    this.emit('changed');
    this.#withdrawals.save(() => {
      this.#db.prepare('DELETE FROM devices WHERE id = ?').run(id);
      for (const remove of removals) remove();
    });
  }

  close(): void {
    this.#withdrawals.close();
  }

  /** Fires when the device is revoked. */
  signal(id: string): AbortSignal {
    if (!this.#byId.has(id)) return AbortSignal.abort(new Refusal(UNPAIRED));
    const controller = this.#controllers.get(id) ?? new AbortController();
    setMaxListeners(0, controller.signal);
    this.#controllers.set(id, controller);
    return controller.signal;
  }
}
