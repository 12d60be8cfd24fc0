import { EventEmitter, once } from 'node:events';
import { realpath } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import * as z from 'zod';
import manifest from '../../../../package.json' with { type: 'json' };
import { clip } from '../../../../policy/redaction.ts';
import { Refusal } from '../../../../policy/refusal.ts';
import { within } from '../../../calls/within.ts';
import { startAgent, type AgentProcess, type Host } from '../agent-process.ts';
import { fieldsOf, parseFields, type Fields } from '../transcripts/fields.ts';

/** A notification, or with `id` a request that waits for an answer. */
export interface ServerMessage {
  id?: string | number | undefined;
  method: string;
  params: Fields;
}

const MESSAGE = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});
const ANSWER_MS = 30_000;

/** Codex's JSON-RPC interface: a process of our own, or the daemon behind its terminals. */
export class AppServer extends EventEmitter<{ message: [ServerMessage] }> {
  readonly link: AgentProcess;
  readonly #waiting = new Map<unknown, (answer: z.output<typeof MESSAGE> | Refusal) => void>();
  #lastId = 0;
  #ended: Refusal | undefined;

  constructor(open: (receive: (message: unknown) => void) => AgentProcess) {
    super();
    this.link = open((message) => this.#receive(message));
    void this.link.ended.then((how) => {
      this.#ended = how;
      for (const settle of this.#waiting.values()) settle(how);
    });
  }

  async greet(): Promise<void> {
    const clientInfo = { name: 'homeport', version: manifest.version };
    await this.request('initialize', { clientInfo, capabilities: { experimentalApi: true } });
    this.link.send({ method: 'initialized' });
  }

  async request(method: string, params: object): Promise<unknown> {
    if (this.#ended) throw this.#ended;
    const id = ++this.#lastId;
    const answered = new Promise<z.output<typeof MESSAGE> | Refusal>((resolve) =>
      this.#waiting.set(id, resolve),
    );
    this.link.send({ id, method, params });
    const answer = await within(ANSWER_MS, answered);
    this.#waiting.delete(id);
    if (!answer) throw new Refusal(`Codex did not answer ${method} within ${ANSWER_MS / 1000} s.`);
    if (answer instanceof Refusal) throw answer;
    if (answer.error) throw new Refusal(`Codex refused ${method}: ${clip(answer.error.message, 300)}`);
    return answer.result;
  }

  /** As `request`, for an answer that is read. */
  async ask<T>(method: string, params: object, shape: z.ZodType<T>): Promise<T> {
    const answer = shape.safeParse(await this.request(method, params));
    if (answer.success) return answer.data;
    throw new Refusal(`Codex's answer to ${method} is not understood. Homeport may need an update.`);
  }

  #receive(message: unknown): void {
    const { data } = MESSAGE.safeParse(message);
    if (data?.method)
      this.emit('message', { id: data.id, method: data.method, params: fieldsOf(data.params) });
    else if (data) this.#waiting.get(data.id)?.(data);
  }
}

/** A process of our own, not yet greeted. */
export const startAppServer = (host: Host, cwd = host.account.home): AppServer =>
  new AppServer((receive) => startAgent({ agent: 'codex', args: ['app-server'], cwd }, host, receive));

/** Puts a few requests to a process of our own. */
export async function withAppServer<T>(
  host: Host,
  signal: AbortSignal,
  use: (server: AppServer) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const server = startAppServer(host);
  const kill = (): void => server.link.kill();
  signal.addEventListener('abort', kill);
  try {
    await server.greet();
    return await use(server);
  } finally {
    signal.removeEventListener('abort', kill);
    await server.link.close();
  }
}

/** A greeted connection to the daemon, or undefined if none runs. It never starts one. */
export async function connectToDaemon(codexHome: string): Promise<AppServer | undefined> {
  // The socket is a link, because its own path may be too long to connect to.
  const path = await realpath(join(codexHome, 'app-server-control', 'app-server-control.sock')).catch(
    () => undefined,
  );
  if (!path) return undefined;
  const { WebSocket } = await import('ws');
  const options = { perMessageDeflate: false, handshakeTimeout: 5000, createConnection: () => connect(path) };
  const socket = new WebSocket('ws://localhost/', options).on('error', () => undefined);
  const ended = new Promise<Refusal>((resolve) =>
    socket.once('close', () => resolve(new Refusal("The connection to Codex's daemon ended."))),
  );
  const close = (): void => socket.terminate();
  try {
    await once(socket, 'open');
    const server = new AppServer((receive) => {
      socket.on('message', (data) => Buffer.isBuffer(data) && receive(parseFields(data.toString())));
      const send = (message: object): void => socket.send(JSON.stringify(message), () => undefined);
      return { ended, send, kill: close, close: async () => close() };
    });
    await server.greet();
    return server;
  } catch {
    close();
    return undefined;
  }
}
