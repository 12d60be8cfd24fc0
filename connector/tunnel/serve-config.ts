import * as z from 'zod';
import { ROUTES } from '../oauth/discovery.ts';
import { visible } from '../system/terminal-text.ts';
import { Broken } from './finding.ts';

const handler = z.object({ Proxy: z.string().optional(), Path: z.string().optional() });
const layer = z.object({
  TCP: z.record(z.string(), z.object({ HTTPS: z.boolean().optional() })).nullish(),
  Web: z.record(z.string(), z.object({ Handlers: z.record(z.string(), handler).nullish() })).nullish(),
  AllowFunnel: z.record(z.string(), z.boolean()).nullish(),
});

/** `tailscale funnel status --json`. `Foreground` holds what commands without `--bg` serve. */
export const serveSchema = layer
  .extend({ Foreground: z.record(z.string(), layer).nullish() })
  .nullable()
  .transform((config) => config ?? {});

export type ServeConfig = z.output<typeof serveSchema>;
type Handler = z.output<typeof handler>;

const OUR_PATHS = ['/mcp', '/.well-known', '/consent', '/healthz', ...Object.values(ROUTES)];
const OTHER_WAY = 'or use another tunnel: homeport publish --url URL';

/** The loopback port that a handler passes whole requests to. */
function portOf(mount: Handler | undefined): number | undefined {
  const port = /^http:\/\/(?:127\.0\.0\.1|localhost):(\d+)\/?$/.exec(mount?.Proxy ?? '')?.[1];
  return port ? Number(port) : undefined;
}

const described = ({ Proxy, Path }: Handler): string => visible(Proxy ?? Path ?? 'a text or redirect');

/** What Tailscale serves on one port under this PC's name. */
export class ServedPort {
  readonly #config: ServeConfig;
  readonly #port: number;
  readonly #key: string;
  readonly #mounts: Record<string, Handler>;

  constructor(config: ServeConfig, host: string, port: number) {
    this.#config = config;
    this.#port = port;
    this.#key = `${host}:${port}`;
    this.#mounts = config.Web?.[this.#key]?.Handlers ?? {};
  }

  get isPublic(): boolean {
    return this.#config.AllowFunnel?.[this.#key] === true;
  }

  /** The loopback port behind the root mount. */
  get rootPort(): number | undefined {
    return portOf(this.#mounts['/']);
  }

  /** What the root mount leads to, in words. */
  get rootTarget(): string | undefined {
    return this.#mounts['/'] && described(this.#mounts['/']);
  }

  get isHeldInForeground(): boolean {
    return Object.values(this.#config.Foreground ?? {}).some(({ TCP }) => TCP?.[this.#port]);
  }

  get isNotHttps(): boolean {
    const listener = this.#config.TCP?.[this.#port];
    return listener !== undefined && !listener.HTTPS;
  }

  get otherMounts(): string[] {
    return Object.keys(this.#mounts).filter((path) => path !== '/');
  }

  publishes(port: number): boolean {
    return this.isPublic && this.rootPort === port;
  }

  /** Every public address that leads to `port`, on any port or mount, and from foreground commands. */
  waysTo(port: number): string[] {
    const host = this.#key.replace(/\d+$/, '');
    return [this.#config, ...Object.values(this.#config.Foreground ?? {})].flatMap((served) =>
      Object.entries(served.Web ?? {}).flatMap(([key, { Handlers }]) =>
        Object.entries(Handlers ?? {})
          .filter(([, { Proxy = '' }]) => portOf({ Proxy: Proxy.replace(/(:\d+)\/.*/, '$1') }) === port)
          .filter(() => key.startsWith(host) && served.AllowFunnel?.[key])
          .map(([path]) => visible(`https://${key.replace(/:443$/, '')}${path}`)),
      ),
    );
  }
}

/** The port of the public listener's entry. */
export class Port443 extends ServedPort {
  constructor(config: ServeConfig, host: string) {
    super(config, host, 443);
  }

  /** Refuses when our entry would replace, expose or be hidden by something else. */
  requireRoom(ourPorts: readonly number[]): void {
    if (this.isHeldInForeground) {
      throw new Broken(
        'A tailscale command running in a terminal holds port 443, and what it serves ends with it.',
        'End it with Ctrl+C, then run: homeport publish',
      );
    }
    if (this.isNotHttps) {
      throw new Broken(
        'Tailscale already uses port 443 for something other than HTTPS, such as a TCP forward.',
        `Move that to another port (see: tailscale serve status), ${OTHER_WAY}`,
      );
    }
    if (this.rootTarget && !ourPorts.some((port) => port === this.rootPort)) {
      throw new Broken(
        `Tailscale already serves ${this.rootTarget} at the root of port 443, and Homeport will not replace it.`,
        `Move that to port 10000 and free the root (tailscale serve --https=443 --set-path=/ off), ${OTHER_WAY}`,
      );
    }
    this.#requireHarmlessMounts();
  }

  #requireHarmlessMounts(): void {
    const hiding = this.otherMounts.find((path) => OUR_PATHS.includes(`/${path.split('/')[1]}`));
    if (hiding) {
      const path = /^[\w./-]+$/.test(hiding) ? hiding : 'PATH';
      throw new Broken(
        `Tailscale has a mount at ${visible(hiding)} on port 443. Homeport needs that path and /.well-known, and gets both from one mount at the root.`,
        `Remove it (tailscale serve --https=443 --set-path=${path} off), then run: homeport publish`,
      );
    }
    if (this.otherMounts.length > 0 && !this.isPublic) {
      throw new Broken(
        `Funnel opens a whole port, so it would also put ${visible(this.otherMounts.join(', '))} on the internet, which only your tailnet sees now.`,
        `Move that to port 10000 (see: tailscale serve status), ${OTHER_WAY}`,
      );
    }
  }
}
