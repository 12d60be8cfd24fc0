import { once } from 'node:events';
import { createServer } from 'node:http';
import { errorCode } from '../../policy/refusal.ts';
import { within } from '../calls/within.ts';
import type { ConsoleParts } from './parts.ts';
import type { Site } from './site.ts';

/**
 * Listens on loopback, and returns the way to stop. Chats do not depend on it, so a port that is taken
 * does not stop the gateway. With `anyPort`, it then takes a free one, as the public listener did.
 */
export async function listenForConsole(
  parts: ConsoleParts,
  publicPort: number,
  anyPort: boolean,
): Promise<() => Promise<void>> {
  const { consoleAddress, settings, log } = parts;
  // Built on first use, so that a gateway without devices pays nothing for it.
  let site: Promise<Site> | undefined;
  const withSite = (use: (site: Site) => unknown, connection: { destroy(): void }): void => {
    site ??= import('./site.ts').then(({ buildSite }) => buildSite(parts));
    site.then(use).catch((error: unknown) => {
      log.error({ err: error }, 'the console failed');
      connection.destroy();
    });
  };
  // Tailscale reuses an idle connection for 90 s. An attachment can take minutes from a phone.
  const server = createServer({ keepAliveTimeout: 120_000, headersTimeout: 20_000, requestTimeout: 300_000 });
  server.on('request', (request, response) => withSite(({ app }) => app(request, response), response));
  server.on('upgrade', (request, stream, head) => {
    stream.on('error', () => stream.destroy());
    withSite(({ sockets }) => sockets.upgrade(request, stream, head), stream);
  });

  const wanted = settings.current.console.port || publicPort + 1;
  for (const port of anyPort ? [wanted, 0] : [wanted]) {
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening');
      break;
    } catch (error) {
      const cause = errorCode(error) === 'EADDRINUSE' ? 'is taken by another program' : 'cannot be used';
      consoleAddress.obstacle = `The console's port, ${port}, ${cause}. Choose another and restart: homeport config set console.port N`;
    }
  }
  const address = server.address();
  if (typeof address === 'object' && address) consoleAddress.port = address.port;
  else log.warn(consoleAddress.obstacle);

  return async () => {
    const closed = once(server.close(), 'close');
    (await site?.catch(() => undefined))?.sockets.close();
    await within(500, closed);
    server.closeAllConnections();
  };
}
