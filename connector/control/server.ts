import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { Refusal } from '../../policy/refusal.ts';
import { OWNER } from '../calls/caller.ts';
import type { Pipeline } from '../calls/pipeline.ts';
import type { Reply } from '../calls/result.ts';
import { digest, randomText } from '../state/secrets.ts';
import { agentCaller, localAgentSchema } from './agent-caller.ts';
import { BEAT_MS, endpointFile, endpointText } from './endpoint.ts';

const callSchema = z.object({
  tool: z.string(),
  args: z.record(z.string(), z.unknown()),
  from: localAgentSchema.optional(),
});
/** macOS cuts a socket's path at 104 bytes, and Linux at 108. */
const LONGEST_SOCKET_PATH = 100;

function chooseAddress(stateFolder: string): { address: string; leftover?: string } {
  if (process.platform === 'win32') return { address: `\\\\.\\pipe\\homeport-${randomText(26)}` };
  const address = join(stateFolder, 'control.sock');
  if (Buffer.byteLength(address) <= LONGEST_SOCKET_PATH) {
    // We hold the state folder's lock, so a socket found here belongs to a dead gateway.
    rmSync(address, { force: true });
    return { address };
  }
  const folder = mkdtempSync(join(tmpdir(), 'homeport-'));
  return { address: join(folder, 'control.sock'), leftover: folder };
}

/** Serves the pipeline to the owner's own programs. Returns the way to stop. */
export async function listenForControl(stateFolder: string, pipeline: Pipeline): Promise<() => void> {
  const secret = randomText(52);
  const { address, leftover } = chooseAddress(stateFolder);

  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<Reply> => {
    if (digest(request.headers.authorization ?? '') !== digest(secret)) throw new Error('Not the owner');
    const left = new AbortController();
    response.once('close', () => left.abort(new Refusal('The agent no longer waits for it.')));
    const { tool, args, from } = callSchema.parse(await json(request));
    if (!from) return pipeline.call(OWNER, tool, args);
    const beat = setInterval(() => response.write(' '), BEAT_MS);
    return pipeline.call(agentCaller(from), tool, args, left.signal).finally(() => clearInterval(beat));
  };
  const server = createServer((request, response) => {
    answer(request, response).then(
      (reply) => response.end(JSON.stringify(reply)),
      () => response.writeHead(403).end(),
    );
  });
  await once(server.listen(address), 'listening');
  writeFileSync(endpointFile(stateFolder), endpointText({ address, secret }), { mode: 0o600 });

  return () => {
    rmSync(endpointFile(stateFolder), { force: true });
    server.close();
    if (leftover) rmSync(leftover, { recursive: true, force: true });
  };
}
