import {
  classifyInboundRequest,
  isJSONRPCRequest,
  isSpecType,
  type CallToolRequest,
  SUPPORTED_PROTOCOL_VERSIONS,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type Server,
  type Transport,
} from '@modelcontextprotocol/server';

/** One well-formed request in a 2025 protocol. The SDK's own handler takes everything else. */
export function isPlainRequest(
  body: unknown,
  headers: Readonly<Record<string, string>>,
): body is JSONRPCRequest {
  const version = headers['mcp-protocol-version'];
  return (
    headers.accept?.includes('application/json') === true &&
    (version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version)) &&
    classifyInboundRequest({ httpMethod: 'POST', protocolVersionHeader: version, body }).kind === 'legacy' &&
    isJSONRPCRequest(body)
  );
}

export const isToolCall = (request: JSONRPCRequest): request is JSONRPCRequest & CallToolRequest =>
  isSpecType.CallToolRequest(request);

/** Hands a request to the server and takes its answer. The SDK would wrap it in an event stream, which is slower. */
export function exchange(server: Server, request: JSONRPCRequest): Promise<JSONRPCMessage> {
  return new Promise((resolve, reject) => {
    const transport: Transport = {
      start: async () => undefined,
      close: async () => undefined,
      async send(message) {
        if (!('method' in message)) resolve(message);
      },
    };
    server.connect(transport).then(() => transport.onmessage?.(request), reject);
  });
}
