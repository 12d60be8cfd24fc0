import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { errorCode, Refusal } from '../../policy/refusal.ts';
import type { Reply } from '../calls/result.ts';
import { BEAT_MS, readEndpoint, type LocalAgent } from './endpoint.ts';

export const NOT_RUNNING = 'Homeport is not running. Start it with: homeport start';

function isReply(value: unknown): value is Reply {
  return typeof value === 'object' && value !== null && 'text' in value && 'isError' in value;
}

/** A call by a coding agent. It ends in the gateway too when `signal` fires or this process dies. */
export interface AgentsCall {
  from: LocalAgent;
  signal?: AbortSignal;
}

/** Calls a tool in the running gateway, as the owner or as an agent. Undefined when no gateway is running. */
export function callGateway(
  stateFolder: string,
  tool: string,
  args: object,
  byAgent?: AgentsCall,
): Promise<Reply | undefined> {
  const endpoint = readEndpoint(stateFolder);
  return new Promise((resolve, reject) => {
    if (!endpoint) return resolve(undefined);
    const lost = (): void =>
      reject(new Refusal('The gateway gave no answer. To see how it is: homeport status'));
    const options = {
      socketPath: endpoint.address,
      method: 'POST',
      agent: false,
      headers: { authorization: endpoint.secret },
      signal: byAgent?.signal,
      timeout: byAgent && BEAT_MS * 5,
    };
    const call = request(options, (response) => {
      json(response).then((reply) => (isReply(reply) ? resolve(reply) : lost()), lost);
    });
    call
      .on('timeout', () => call.destroy())
      .on('error', (error) =>
        ['ENOENT', 'ECONNREFUSED'].includes(errorCode(error) ?? '') ? resolve(undefined) : lost(),
      )
      .end(JSON.stringify({ tool, args, from: byAgent?.from }));
  });
}
