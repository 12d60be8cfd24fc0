import * as z from 'zod';
import { Refusal } from '../../../policy/refusal.ts';
import { callGateway } from '../../control/client.ts';
import type { Account } from '../../state/state-folder.ts';
import { findingSchema } from '../../tunnel/finding.ts';
import { reportSchema, type Report } from '../../tunnel/report.ts';
import { ownerCall } from '../owner-call.ts';
import { publicAddresses } from './public-dns.ts';
import { Visitor } from './visitor.ts';

const gatewaySchema = z.object({ version: z.string(), pid: z.int(), port: z.int(), paused: z.boolean() });

const consoleSchema = z.object({ console: findingSchema, devices: findingSchema });

/** What several checks need to know, each asked for once. */
export class Examination {
  readonly account: Account;
  #report: Promise<Report> | undefined;
  #console: Promise<z.output<typeof consoleSchema>> | undefined;
  #addresses: Promise<string[]> | undefined;
  #visitor: Promise<Visitor> | undefined;

  constructor(account: Account) {
    this.account = account;
  }

  /** Undefined when no gateway is running. */
  async gateway(): Promise<z.output<typeof gatewaySchema> | undefined> {
    const reply = await callGateway(this.account.stateFolder, 'gateway_status', {});
    if (reply?.isError) throw new Refusal(reply.text);
    return reply && gatewaySchema.parse(reply.data);
  }

  report(): Promise<Report> {
    this.#report ??= ownerCall('tunnel_status').then(({ data }) => reportSchema.parse(data));
    return this.#report;
  }

  console(): Promise<z.output<typeof consoleSchema>> {
    this.#console ??= ownerCall('console_status').then(({ data }) => consoleSchema.parse(data));
    return this.#console;
  }

  async origin(): Promise<string> {
    const { publicUrl } = await this.report();
    if (!publicUrl) throw new Refusal('Homeport has no public URL. Run: homeport publish');
    return publicUrl;
  }

  async addresses(): Promise<string[]> {
    const host = new URL(await this.origin()).hostname;
    this.#addresses ??= publicAddresses(host, await this.report());
    return this.#addresses;
  }

  /** A connection to the public URL, made the way a chat makes it. */
  async visitor(): Promise<Visitor> {
    const host = new URL(await this.origin()).hostname;
    const addresses = await this.addresses();
    this.#visitor ??= Visitor.arrive(host, addresses, await this.report());
    return this.#visitor;
  }

  async close(): Promise<void> {
    (await this.#visitor?.catch(() => undefined))?.leave();
  }
}
