import type { IncomingMessage } from 'node:http';
import { Denial } from './denial.ts';
import type { ConsoleParts } from './parts.ts';

/**
 * The console's origin as this request reached it. It stops Funnel, DNS rebinding and other sites'
 * pages, the public listener's among them. Passing it earns no trust.
 */
export function admit({ headers }: IncomingMessage, { consoleAddress, tally }: ConsoleParts): string {
  const deny = (what: string, message: string): never => {
    tally.count(`console: ${what}`);
    throw new Denial(403, message);
  };
  if (headers['tailscale-funnel-request'] !== undefined)
    deny('through Funnel', 'This is not served to the internet.');
  const origin = consoleAddress.originAt(headers.host);
  if (!origin)
    return deny('unknown Host', 'The console is not at this address. For its address, run: homeport console');
  if (headers.origin !== undefined && headers.origin !== origin)
    deny('unknown Origin', 'Requests from this Origin are not accepted.');
  return origin;
}
