import { once } from 'node:events';
import { createServer, IncomingMessage, ServerResponse, type Server, type ServerOptions } from 'node:http';
import type { Duplex } from 'node:stream';
import express, { type ErrorRequestHandler, type RequestHandler } from 'express';
import helmet from 'helmet';
import { errorCode, Refusal } from '../policy/refusal.ts';
import { mcpEndpoint } from './mcp/endpoint.ts';
import { AccessTokens } from './oauth/access-tokens.ts';
import { challenge } from './oauth/discovery.ts';
import { Keys } from './oauth/keys.ts';
import { LOOPBACK_HOSTS, originOf } from './oauth/origin.ts';
import { STYLE_SOURCE } from './oauth/page-style.ts';
import { oauthRoutes } from './oauth/routes.ts';
import type { Parts } from './parts.ts';
import { wantsVideoSocket } from './tools/live/socket.ts';
import { laneOf, Turnstile } from './turnstile.ts';

const refuse = (response: express.Response, status: number, message: string, code = -32_000): void => {
  response.status(status).json({ jsonrpc: '2.0', id: null, error: { code, message } });
};

const tokenOf = (request: IncomingMessage): string | undefined =>
  /^bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];

const senderOf = (request: IncomingMessage): string =>
  laneOf(String(request.headers['x-forwarded-for'] ?? ''));

const isLoopback = (host: string): boolean => LOOPBACK_HOSTS.includes(host.replace(/:\d+$/, ''));

function hasOurHost(request: IncomingMessage, publicUrl: string | undefined): boolean {
  const host = request.headers.host?.toLowerCase() ?? '';
  return isLoopback(host) || `https://${host.replace(/:443$/, '')}` === publicUrl;
}

/** Makes all but a connector's MCP requests wait their turn, so that a flood cannot take the gateway's time. */
function paceStrangers(
  { settings, tally }: Parts,
  tokens: AccessTokens,
  turnstile: Turnstile,
): RequestHandler {
  return (request, response, next) => {
    if (request.path === '/mcp' && tokens.isFamiliar(tokenOf(request) ?? '')) return next();
    const { 'content-length': length, 'transfer-encoding': chunked } = request.headers;
    // To keep a connection, Node reads all of a refused body.
    if (chunked || Number(length) > settings.current.limits.requestBytes) response.set('Connection', 'close');
    return turnstile.enter(senderOf(request)).then((admitted) => {
      if (admitted) return next();
      tally.count('turned away in a flood');
      return refuse(response.set({ 'Retry-After': '10', Connection: 'close' }), 429, 'Too many requests.');
    });
  };
}

function securityHeaders(): RequestHandler {
  return helmet({
    // No form-action: browsers apply it to each redirect, which would stop the return to the chat.
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: "'none'",
        styleSrc: STYLE_SOURCE,
        baseUri: "'none'",
        frameAncestors: "'none'",
      },
    },
    // A chat that signs in through a pop-up must keep its handle on that window.
    crossOriginOpenerPolicy: false,
    // With no-referrer, browsers would send our own forms with "Origin: null".
    referrerPolicy: { policy: 'same-origin' },
    xFrameOptions: { action: 'deny' },
    xDnsPrefetchControl: false,
    xDownloadOptions: false,
    xPermittedCrossDomainPolicies: false,
    xXssProtection: false,
  });
}

/** Stops DNS rebinding and other sites' pages. Passing it earns no trust: Funnel relays any Host. */
function checkHostAndOrigin({ settings, tally }: Parts): RequestHandler {
  return (request, response, next) => {
    const { publicUrl } = settings.current;
    const { origin } = request.headers;
    if (!hasOurHost(request, publicUrl)) {
      tally.count('unknown Host');
      return refuse(response, 403, "This Host is not the gateway's publicUrl.");
    }
    if (origin !== undefined && origin !== publicUrl && !isLoopback(origin.replace(/^https?:\/\//, ''))) {
      tally.count('unknown Origin');
      return refuse(response, 403, 'Requests from this Origin are not accepted.');
    }
    return next();
  };
}

function mcpRoute(parts: Parts, tokens: AccessTokens): RequestHandler {
  const { settings, tally } = parts;
  const serve = mcpEndpoint(parts);
  return async (request, response) => {
    const origin = originOf(request, settings.current);
    const token = tokenOf(request);
    const connector = token && (await tokens.connectorOf(token, origin));
    // Before any other check: a client that gets a 405 for its stale token never signs in again.
    if (!connector) {
      tally.count(token ? 'bad token' : 'no token');
      response.set('WWW-Authenticate', challenge(origin, Boolean(token)));
      response
        .status(401)
        .json({ error: token ? 'invalid_token' : 'unauthorized', error_description: 'Sign in first.' });
      return;
    }
    if (request.method !== 'POST') return refuse(response.set('Allow', 'POST'), 405, 'Use POST.');
    if (request.is('json') !== 'json') return refuse(response, 415, 'Send a body of type application/json.');
    const parse = express.json({ limit: settings.current.limits.requestBytes, inflate: false });
    await new Promise<void>((resolve, reject) =>
      parse(request, response, (error) => (error ? reject(error) : resolve())),
    );
    return serve(connector, request, response);
  };
}

/** A card's origin is its host's to choose, so any is let through to show a ticket. */
function videoRoute(
  { settings, tally, videoSocket }: Parts,
  turnstile: Turnstile,
): (request: IncomingMessage, stream: Duplex, head: Buffer) => void {
  return (request, stream, head) => {
    const drop = (): void => void stream.destroy();
    stream.on('error', drop);
    turnstile
      .enter(senderOf(request))
      .then((admitted) => {
        if (admitted && hasOurHost(request, settings.current.publicUrl))
          return videoSocket.upgrade(request, stream, head);
        tally.count(admitted ? 'unknown Host' : 'turned away in a flood');
        return drop();
      })
      .catch(drop);
  };
}

function onError({ log, tally }: Parts): ErrorRequestHandler {
  return (error: unknown, _request, response, _next) => {
    const status = error instanceof Error && 'status' in error ? Number(error.status) : 500;
    if (status >= 500) log.error({ err: error }, 'a request failed');
    else tally.count('malformed request');
    if (response.headersSent) return void response.destroy();
    if (status === 413) {
      const limit = error instanceof Error && 'limit' in error ? Number(error.limit) : 0;
      return refuse(response, 413, `The request is larger than the limit of ${limit} bytes.`);
    }
    if (error instanceof SyntaxError) return refuse(response, 400, 'The body is not valid JSON.', -32_700);
    return refuse(response, status, status >= 500 ? 'Unexpected error.' : 'The request is malformed.');
  };
}

/** Express otherwise swaps the prototype of each request and response, which slows every later use of them. */
function classesFor(app: express.Express): ServerOptions {
  class Request extends IncomingMessage {
    // Node would hand every request with an Upgrade header to the video socket, and Java's client sends one to /mcp.
    get upgrade(): boolean {
      return this.method === 'CONNECT' || wantsVideoSocket(this);
    }
    set upgrade(_: boolean) {}
  }
  class Response<T extends IncomingMessage> extends ServerResponse<T> {}
  Object.setPrototypeOf(Request.prototype, app.request);
  Object.setPrototypeOf(Response.prototype, app.response);
  Object.assign(app, { request: Request.prototype, response: Response.prototype });
  return { IncomingMessage: Request, ServerResponse: Response };
}

/** Everything that the internet can reach. It listens on loopback, and a tunnel brings requests to it. */
export async function listenPublicly(
  parts: Parts,
  port: number,
  fetchDocument: typeof fetch,
): Promise<Server> {
  const keys = new Keys(parts.facts);
  const tokens = new AccessTokens(keys, parts.connectors);
  const app = express().disable('x-powered-by').disable('etag');
  const turnstile = new Turnstile();
  app.use(paceStrangers(parts, tokens, turnstile), securityHeaders(), checkHostAndOrigin(parts));
  app.all('/mcp', mcpRoute(parts, tokens));
  app.get('/healthz', (_request, response) => void response.end());
  app.use(oauthRoutes({ ...parts, keys, tokens, fetchDocument }));
  app.use((_request, response) => {
    parts.tally.count('unknown route');
    refuse(response, 404, 'Not found. The MCP endpoint is /mcp.');
  });
  app.use(onError(parts));

  // Tailscale reuses an idle connection for 90 s, and must not find it closed.
  const server = createServer(
    { ...classesFor(app), keepAliveTimeout: 120_000, headersTimeout: 20_000, requestTimeout: 60_000 },
    app,
  ).on('upgrade', videoRoute(parts, turnstile));
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const cause =
      errorCode(error) === 'EADDRINUSE'
        ? 'is taken by another program'
        : `cannot be used (${errorCode(error)})`;
    throw new Refusal(`Port ${port} ${cause}. Choose another with --port, or: homeport config set port N`);
  }
  return server;
}
