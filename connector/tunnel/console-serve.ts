import { isDeepStrictEqual } from 'node:util';
import { TAILNET_PORT, type ConsoleAddress } from '../console/address.ts';
import { visible } from '../system/terminal-text.ts';
import { Broken, ok, type Finding } from './finding.ts';
import { ServedPort } from './serve-config.ts';
import { requireReady, requireSignedIn, type TailnetNode } from './tailnet-node.ts';
import type { Tailscale } from './tailscale.ts';

const AGAIN = 'then run: homeport console';

/** The console's entry in Tailscale Serve, which only the tailnet reaches. */
export class ConsoleServe {
  readonly #tailscale: Tailscale;
  readonly #address: ConsoleAddress;

  constructor(tailscale: Tailscale, address: ConsoleAddress) {
    this.#tailscale = tailscale;
    this.#address = address;
  }

  /** Puts the entry in place, leading to `port`. `beforeChange` runs if Tailscale has to be told. */
  async open(port: number, node: TailnetNode, beforeChange?: () => Promise<unknown>): Promise<void> {
    requireReady(node);
    const served = await this.#read(node);
    this.#requireRoom(served);
    if (served.rootPort !== port || served.isPublic) {
      await beforeChange?.();
      const { words, approvalUrl } = await this.#tailscale.serveRoot(TAILNET_PORT, port);
      if (approvalUrl)
        throw new Broken(
          'HTTPS certificates are off in this tailnet.',
          `Turn them on at ${approvalUrl} and ${AGAIN}`,
        );
      const now = await this.#read(node);
      if (now.rootPort !== port || now.isPublic)
        throw new Broken('Tailscale did not serve the console.', `It said: ${words}`);
    }
    const entry = { host: node.host, port, addresses: node.addresses };
    if (!isDeepStrictEqual(entry, this.#address.entry)) this.#address.entry = entry;
  }

  /** Removes the entry if it is Homeport's. Returns whether there was one. */
  async close(): Promise<boolean> {
    const { entry } = this.#address;
    if (!entry) return false;
    const node = await this.#tailscale.node();
    requireSignedIn(node);
    if (!this.#isOurs(await this.#read(node))) return false;
    const { words } = await this.#tailscale.unserveRoot(TAILNET_PORT);
    if (this.#isOurs(await this.#read(node)))
      throw new Broken("Tailscale did not remove the console's entry.", `It said: ${words}`);
    return true;
  }

  /** The doctor's view. It changes nothing. */
  async judge(port: number, host: string): Promise<Finding> {
    const node = await this.#tailscale.node();
    requireReady(node);
    const served = await this.#read(node);
    const [publicWay] = served.waysTo(port);
    if (publicWay) {
      throw new Broken(
        `Funnel leads to the console at ${publicWay}. Homeport refuses such requests, but the port should not be public.`,
        served.publishes(port) ? 'Run: homeport console' : 'Remove that entry. See: tailscale funnel status',
      );
    }
    if (node.host !== host)
      throw new Broken(
        `The console was at ${host}, but this PC is now ${node.host}.`,
        'Pair each device again: homeport console',
      );
    this.#requireRoom(served);
    if (served.rootPort !== port)
      throw new Broken("The console's entry in Tailscale is gone.", 'Run: homeport console');
    return ok(`${this.#address.tailnetUrl} serves it to your tailnet only.`);
  }

  #isOurs({ rootPort }: ServedPort): boolean {
    return rootPort !== undefined && [this.#address.port, this.#address.entry?.port].includes(rootPort);
  }

  #requireRoom(served: ServedPort): void {
    const taken = (what: string): Broken =>
      new Broken(
        `Tailscale already uses port ${TAILNET_PORT} for ${what}, and the console needs that port to itself.`,
        `Move that to another port (see: tailscale serve status), ${AGAIN}`,
      );
    if (served.isHeldInForeground) throw taken('a command running in a terminal');
    if (served.isNotHttps) throw taken('something other than HTTPS');
    // A page on another mount would share the console's origin, and with it the device key.
    if (served.otherMounts.length > 0) throw taken(visible(served.otherMounts.join(', ')));
    if (served.rootTarget && !this.#isOurs(served)) throw taken(served.rootTarget);
  }

  async #read({ host }: TailnetNode): Promise<ServedPort> {
    return new ServedPort(await this.#tailscale.serveConfig(), host, TAILNET_PORT);
  }
}
