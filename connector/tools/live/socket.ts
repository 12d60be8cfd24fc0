// The video socket. Its first message is a pass; after that the card can only confirm frames.
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { WebSocket, WebSocketServer } from 'ws';
import * as z from 'zod';
import type { Tally } from '../../../audit/tally.ts';
import { errorMessage } from '../../../policy/refusal.ts';
import { type LiveView, type Pass, SOCKET_PATH } from './live-view.ts';
import { OVER } from './transports.ts';
import type { Line } from './viewing.ts';

const PASS_MS = 5000;
const MOST_STRANGERS = 32;
const MOST_BYTES = 256;
const CLOSING_MS = 1000;
/** Only a card that confirms frames without reading them gets this far behind. */
const MOST_BUFFERED = 8 * 2 ** 20;

export const PASS = { ticket: z.string().max(64), viewer: z.string().max(32) };
const passSchema = z.object(PASS);

export const wantsVideoSocket = (request: IncomingMessage): boolean =>
  request.url === SOCKET_PATH && request.headers.upgrade?.toLowerCase() === 'websocket';

function passIn(message: string): Pass {
  try {
    return passSchema.parse(JSON.parse(message));
  } catch {
    return { ticket: '', viewer: '' };
  }
}

function lineOf(socket: WebSocket): Line {
  return {
    send(data) {
      if (socket.bufferedAmount > MOST_BUFFERED) socket.terminate();
      else socket.send(Buffer.isBuffer(data) ? data : JSON.stringify(data));
    },
    close() {
      socket.close();
      setTimeout(() => socket.terminate(), CLOSING_MS).unref();
    },
  };
}

export class VideoSocket {
  readonly #parts: { live: LiveView; tally: Tally };
  /** Sockets that have shown no pass yet, oldest first. */
  readonly #strangers = new Set<WebSocket>();
  #server: Promise<WebSocketServer> | undefined;

  constructor(parts: { live: LiveView; tally: Tally }) {
    this.#parts = parts;
  }

  async upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    this.#server ??= import('ws').then(
      (ws) => new ws.WebSocketServer({ noServer: true, maxPayload: MOST_BYTES }),
    );
    (await this.#server).handleUpgrade(request, stream, head, (socket) => this.#greet(socket));
  }

  async close(): Promise<void> {
    for (const socket of (await this.#server)?.clients ?? []) socket.terminate();
  }

  #greet(socket: WebSocket): void {
    const deadline = setTimeout(() => socket.terminate(), PASS_MS);
    const forget = (): void => {
      clearTimeout(deadline);
      this.#strangers.delete(socket);
    };
    // The oldest makes room, so that idle sockets cannot shut out a card.
    const [oldest] = this.#strangers.add(socket);
    if (oldest && this.#strangers.size > MOST_STRANGERS) {
      this.#strangers.delete(oldest);
      oldest.terminate();
    }
    socket.on('error', () => socket.terminate()).once('close', forget);
    socket.once('message', (message: Buffer) => {
      forget();
      this.#admit(socket, passIn(message.toString()));
    });
  }

  #admit(socket: WebSocket, pass: Pass): void {
    const line = lineOf(socket);
    try {
      const link = this.#parts.live.admit(pass).attach(line);
      socket.once('close', () => link.detach());
      socket.on('message', (message: Buffer) => {
        const mark = message.toString();
        if (/^\d{1,12}$/.test(mark)) link.heard(Number(mark));
        else line.close();
      });
    } catch (error) {
      this.#parts.tally.count('bad video ticket');
      const refusal = errorMessage(error);
      if (refusal.startsWith(OVER)) line.send({ over: refusal.slice(OVER.length) });
      line.close();
    }
  }
}
