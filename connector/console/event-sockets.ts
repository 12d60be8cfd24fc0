import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import type { Topic } from '../owner/views.ts';
import { admit } from './admission.ts';
import { watchGateway } from './change-sources.ts';
import { Denial } from './denial.ts';
import type { ConsoleParts } from './parts.ts';
import { BEAT_SECONDS, CLOSED, ROUTES, type ConsoleEvent } from './protocol.ts';
import type { Signatures } from './signatures.ts';

const SIGN_IN_MS = 10_000;
const MOST_SOCKETS = 200;

/** The least time between two events of a topic, since each has the page read again. */
function restMs(topic: Topic): number {
  if (topic === 'approvals') return 20;
  return topic === 'audit' || topic === 'sessions' ? 1000 : 200;
}

/** Passes a topic on at once, and what follows during its rest once more at the end of it. */
function throttled(send: (topic: Topic) => void): (topic: Topic) => void {
  const resting = new Map<Topic, boolean>();
  const note = (topic: Topic): void => {
    if (resting.has(topic)) return void resting.set(topic, true);
    resting.set(topic, false);
    send(topic);
    setTimeout(() => {
      const again = resting.get(topic);
      resting.delete(topic);
      if (again) note(topic);
    }, restMs(topic)).unref();
  };
  return note;
}

/** Tells each open console what to read again. */
export class EventSockets {
  readonly #parts: ConsoleParts;
  readonly #signatures: Signatures;
  readonly #server = new WebSocketServer({ noServer: true, maxPayload: 1024 });

  constructor(parts: ConsoleParts, signatures: Signatures) {
    this.#parts = parts;
    this.#signatures = signatures;
    parts.changes.whileWatched(() => watchGateway(parts));
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    try {
      const origin = admit(request, this.#parts);
      if (request.url !== ROUTES.events) throw new Denial(404, 'Not found.');
      if (this.#server.clients.size >= MOST_SOCKETS) throw new Denial(503, 'Too many sockets.');
      this.#server.handleUpgrade(request, stream, head, (socket) => this.#greet(socket, origin));
    } catch (error) {
      if (!(error instanceof Denial)) throw error;
      stream.end(`HTTP/1.1 ${error.status} Refused\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`, () =>
        stream.destroy(),
      );
    }
  }

  close(): void {
    for (const socket of this.#server.clients) socket.terminate();
  }

  /** The signature is the first message: a browser sets no header on a socket, and Tailscale may lose a query. */
  #greet(socket: WebSocket, origin: string): void {
    const timer = setTimeout(() => socket.terminate(), SIGN_IN_MS);
    socket.on('error', () => socket.terminate()).once('close', () => clearTimeout(timer));
    socket.once('message', (message) => {
      try {
        const authorization = Buffer.isBuffer(message) ? message.toString('latin1') : '';
        const { device } = this.#signatures.check(authorization, 'GET', ROUTES.events, origin);
        clearTimeout(timer);
        this.#serve(socket, this.#parts.devices.signal(device.id));
      } catch (error) {
        const cause = error instanceof Denial ? error.failure.error : undefined;
        if (!cause) this.#parts.log.error({ err: error }, 'a console socket failed');
        socket.close(cause === 'stale' || cause === 'unpaired' ? CLOSED[cause] : CLOSED.refused);
      }
    });
  }

  #serve(socket: WebSocket, revoked: AbortSignal): void {
    const send = (event: ConsoleEvent): void => socket.send(JSON.stringify(event));
    const stopListening = this.#parts.changes.listen(
      throttled((topic) => send({ type: 'changed', topics: [topic] })),
    );
    // A phone that goes out of reach closes nothing.
    let answered = true;
    const beats = setInterval(() => {
      if (!answered) return socket.terminate();
      answered = false;
      socket.ping();
      send({ type: 'beat' });
    }, BEAT_SECONDS * 1000);
    const onRevoked = (): void => socket.close(CLOSED.unpaired);
    revoked.addEventListener('abort', onRevoked);
    socket.on('pong', () => (answered = true));
    socket.once('close', () => {
      clearInterval(beats);
      revoked.removeEventListener('abort', onRevoked);
      stopListening();
    });
    send({ type: 'ready' });
  }
}
