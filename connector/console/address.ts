import type { IncomingMessage } from 'node:http';
import { BlockList, isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import * as z from 'zod';
import type { Facts } from '../state/facts.ts';

export const TAILNET_PORT = 8443;

const entrySchema = z.object({ host: z.string(), port: z.int(), addresses: z.array(z.string()) });

/** The Serve entry that Homeport made, and this PC's addresses in the tailnet. */
export type ServeEntry = z.output<typeof entrySchema>;

const family = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** Where the console is reached. It comes from the gateway's own records, never from a request. */
export class ConsoleAddress {
  /** Undefined while it does not listen. */
  port: number | undefined;
  /** Why it does not listen. */
  obstacle = 'The console needs a running gateway. Start it with: homeport start';
  readonly #facts: Facts;

  constructor(facts: Facts) {
    this.#facts = facts;
  }

  get entry(): ServeEntry | undefined {
    const stored = this.#facts.get('console.entry');
    return stored ? entrySchema.parse(JSON.parse(stored)) : undefined;
  }

  set entry(entry: ServeEntry | undefined) {
    this.#facts.set('console.entry', entry ? JSON.stringify(entry) : '');
  }

  /** A name, because browsers make no passkey for an IP address. */
  get localUrl(): string {
    return `http://localhost:${this.port}`;
  }

  get tailnetUrl(): string | undefined {
    const { entry } = this;
    return entry && `https://${entry.host}:${TAILNET_PORT}`;
  }

  /** The console's origin under this `Host`, if it has one. Any port of localhost may be a forward to ours. */
  originAt(host = ''): string | undefined {
    const lower = host.toLowerCase();
    if (/^localhost:\d{1,5}$/.test(lower))
      return URL.canParse(`http://${lower}`) ? `http://${lower}` : undefined;
    return `https://${lower}` === this.tailnetUrl ? `https://${lower}` : undefined;
  }

  /** True unless Tailscale, which overwrites the header, says that the request is another machine's. */
  isFromThisPc(request: IncomingMessage, origin: string): boolean {
    const peer = String(request.headers['x-forwarded-for']);
    if (!origin.startsWith('https:') || !isIP(peer)) return true;
    const own = new BlockList();
    own.addSubnet('127.0.0.0', 8);
    const interfaces = Object.values(networkInterfaces()).flatMap((each) => each ?? []);
    for (const address of [...interfaces.map((each) => each.address), ...(this.entry?.addresses ?? [])]) {
      if (isIP(address)) own.addAddress(address, family(address));
    }
    return own.check(peer, family(peer));
  }
}
