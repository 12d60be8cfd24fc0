import { Readable } from 'node:stream';
import { pipeline as pipe } from 'node:stream/promises';
import { createMcpHandler, PROTOCOL_VERSION_META_KEY } from '@modelcontextprotocol/server';
import type express from 'express';
import * as z from 'zod';
import type { Pipeline } from '../calls/pipeline.ts';
import type { Connector, Connectors } from '../state/connectors.ts';
import type { Settings } from '../state/settings.ts';
import { exchange, isPlainRequest, isToolCall } from './exchange.ts';
import { callTool, serverMaker } from './server.ts';

export type McpEndpoint = (
  connector: Connector,
  request: express.Request,
  response: express.Response,
) => Promise<void>;

const MODERN = '2026-07-28';
const modernBody = z.object({
  method: z.string().regex(/^[\w/]+$/),
  params: z.object({
    name: z
      .string()
      .regex(/^[\w.-]+$/)
      .optional(),
    _meta: z.object({ [PROTOCOL_VERSION_META_KEY]: z.literal(MODERN) }),
  }),
});

/** Some Claude apps send a 2026 body under the 2025 header, and so without the 2026 headers. */
function repairVersion(headers: Record<string, string>, body: unknown): void {
  const mentionsVersion = headers['mcp-protocol-version'] === '2025-11-25';
  if (!mentionsVersion || !modernBody.validate(body)) return;
  headers['mcp-protocol-version'] = MODERN;
  headers['mcp-method'] ??= body.method;
  if (body.params.name) headers['mcp-name'] ??= body.params.name;
}

const callBody = z.object({ method: z.literal('tools/call'), params: z.looseObject({}) });

/** The SDK would refuse such a call itself, unrecorded. This way the pipeline does, with the cause. */
function wrapOddArguments(body: unknown): void {
  if (!callBody.validate(body)) return;
  const given = body.params.arguments ?? {};
  body.params.arguments =
    typeof given === 'object' && !Array.isArray(given) ? given : { 'not an object': given };
}

/** Only what the SDK reads is copied: building a whole web request costs as much as a small call. */
function protocolHeaders({ headers }: express.Request): Record<string, string> {
  const { accept = '*/*' } = headers;
  const kept: Record<string, string> = {
    // Replies are JSON, so a client need not also accept an event stream.
    accept: /application\/json|\*\/\*/.test(accept) ? 'application/json, text/event-stream' : accept,
  };
  for (const [name, value] of Object.entries(headers)) {
    if (typeof value === 'string' && (name === 'content-type' || name.startsWith('mcp-'))) kept[name] = value;
  }
  return kept;
}

async function send(answer: Response, response: express.Response, access: () => AbortSignal): Promise<void> {
  response.statusCode = answer.status;
  for (const [name, value] of answer.headers) response.setHeader(name, value);
  if (answer.body && answer.headers.get('content-type')?.startsWith('text/event-stream')) {
    // A stream may last until the client leaves or its access ends; neither is an error.
    await pipe(Readable.fromWeb(answer.body), response, { signal: access() }).catch(() => undefined);
  } else {
    response.end(await answer.text());
  }
}

/** Serves one signed-in POST, in the 2026-07-28 or a 2025 protocol, keeping nothing between requests. */
export function mcpEndpoint(parts: {
  pipeline: Pipeline;
  settings: Settings;
  connectors: Connectors;
}): McpEndpoint {
  const { pipeline, settings, connectors } = parts;
  const makeServer = serverMaker(pipeline, settings);
  const callers = new WeakMap<Request, Connector>();
  const handler = createMcpHandler(({ requestInfo }) => {
    const connector = requestInfo && callers.get(requestInfo);
    if (!connector) throw new Error('A request reached the server without a connector');
    return makeServer(connector);
  });

  return async (connector, incoming, response) => {
    const parsedBody: unknown = incoming.body;
    const headers = protocolHeaders(incoming);
    if (settings.current.mcp.repairVersionHeader) repairVersion(headers, parsedBody);
    wrapOddArguments(parsedBody);
    if (isPlainRequest(parsedBody, headers)) {
      // Making a server would cost a small call a fifth of its time.
      const reply = isToolCall(parsedBody)
        ? {
            jsonrpc: '2.0',
            id: parsedBody.id,
            result: await callTool(pipeline, connector, parsedBody.params),
          }
        : await exchange(makeServer(connector), parsedBody);
      response.setHeader('content-type', 'application/json').end(JSON.stringify(reply));
      return;
    }
    const request = new Request('http://localhost/mcp', { method: 'POST', headers });
    callers.set(request, connector);
    await send(await handler.fetch(request, { parsedBody }), response, () =>
      connectors.signal(connector.id, 'any'),
    );
  };
}
