import express, { type ErrorRequestHandler, type RequestHandler } from 'express';
import helmet from 'helmet';
import manifest from '../../package.json' with { type: 'json' };
import { serverKeys } from '../owner/push/push-service.ts';
import { admit } from './admission.ts';
import { appFiles } from './app-files.ts';
import { callRoutes } from './call-routes.ts';
import { Denial } from './denial.ts';
import { EventSockets } from './event-sockets.ts';
import { pairingRoutes } from './pairing-routes.ts';
import type { ConsoleParts } from './parts.ts';
import { ROUTES, type Hello } from './protocol.ts';
import { Signatures } from './signatures.ts';

export interface Site {
  app: express.Express;
  sockets: EventSockets;
}

function securityHeaders({ consoleAddress }: ConsoleParts): RequestHandler {
  return helmet({
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: "'none'",
        scriptSrc: "'self'",
        styleSrc: "'self'",
        imgSrc: ["'self'", 'blob:'],
        // Older Safari does not count a socket as 'self'.
        connectSrc: [
          "'self'",
          ({ headers }) => consoleAddress.originAt(headers.host)?.replace('http', 'ws') ?? '',
        ],
        workerSrc: "'self'",
        manifestSrc: "'self'",
        baseUri: "'none'",
        formAction: "'none'",
        frameAncestors: "'none'",
      },
    },
    referrerPolicy: { policy: 'same-origin' },
    xFrameOptions: { action: 'deny' },
    // It would bind every port of this host name, and so whatever else the owner serves there.
    strictTransportSecurity: false,
  });
}

function frontDoor(parts: ConsoleParts): RequestHandler {
  return (request, response, next) => {
    const { host = '', 'tailscale-funnel-request': funnel } = request.headers;
    response.set('Cache-Control', 'no-store');
    if (request.method === 'GET' && funnel === undefined && /^127\.0\.0\.1:\d+$/.test(host))
      return response.redirect(parts.consoleAddress.localUrl);
    admit(request, parts);
    return next();
  };
}

function onError({ log }: ConsoleParts): ErrorRequestHandler {
  return (error: unknown, request, response, _next) => {
    const known = error instanceof URIError ? new Denial(400, 'The address is malformed.') : error;
    if (!(known instanceof Denial)) log.error({ err: error }, 'a console request failed');
    if (response.headersSent) return void response.destroy();
    const { status, failure } =
      known instanceof Denial ? known : new Denial(500, 'Unexpected error. The detail is in gateway.log.');
    // Node would otherwise read a refused body to its end, however long.
    const length = Number(request.headers['content-length'] ?? Infinity);
    if (!request.complete && length > 65_536) response.set('Connection', 'close');
    return void response.status(status).json(failure);
  };
}

/** Everything that the console listener serves. It sets no cookie, and reads none. */
export function buildSite(parts: ConsoleParts): Site {
  const signatures = new Signatures(parts);
  const app = express().disable('x-powered-by').disable('etag');
  app.use(securityHeaders(parts), frontDoor(parts));
  app.get(ROUTES.hello, (_request, response) => {
    response.json({
      name: parts.settings.current.name,
      version: manifest.version,
      epoch: signatures.epoch,
      clock: signatures.clock,
      now: Date.now(),
      pushKey: serverKeys(parts.facts).publicKey,
    } satisfies Hello);
  });
  app.use(pairingRoutes(parts), callRoutes(parts, signatures));
  app.get(/^\/(?!api\/)/, appFiles());
  app.use(() => {
    throw new Denial(404, 'Not found.');
  });
  app.use(onError(parts));
  return { app, sockets: new EventSockets(parts, signatures) };
}
