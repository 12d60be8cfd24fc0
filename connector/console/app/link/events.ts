import type { Topic } from '../../../owner/views.ts';
import { BEAT_SECONDS, CLOSED, ROUTES, type ConsoleEvent } from '../../protocol.ts';

export type Connection = 'connecting' | 'online' | 'offline' | 'unpaired';

interface Ends {
  /** The socket's first message. */
  authorize(): Promise<string>;
  onConnection(state: Connection): void;
  /** With no topics, anything may have changed. */
  onChange(topics?: readonly Topic[]): void;
}

const OPENING_MS = 6000;
const SILENCE_MS = (2 * BEAT_SECONDS + 2) * 1000;
const LONGEST_WAIT_MS = 8000;

const isEvent = (value: unknown): value is ConsoleEvent =>
  typeof value === 'object' && value !== null && 'type' in value;

/** The socket that says what to read again. It is open only while the page is in sight. */
export class Events {
  readonly #ends: Ends;
  #attempt = new AbortController();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #failures = 0;

  constructor(ends: Ends) {
    this.#ends = ends;
  }

  /** Drops the socket, if there is one, and opens another. */
  connect(): void {
    this.close();
    if (document.hidden) return;
    const { signal } = (this.#attempt = new AbortController());
    this.#loseAfter(OPENING_MS);
    this.#ends.authorize().then(
      (authorization) => signal.aborted || this.#open(authorization, signal),
      () => signal.aborted || this.#lost(),
    );
  }

  close(): void {
    this.#attempt.abort();
    clearTimeout(this.#timer);
  }

  #open(authorization: string, signal: AbortSignal): void {
    const socket = new WebSocket(location.origin.replace('http', 'ws') + ROUTES.events);
    signal.addEventListener('abort', () => socket.close());
    socket.addEventListener('open', () => socket.send(authorization), { signal });
    socket.addEventListener('message', ({ data }) => this.#receive(JSON.parse(String(data))), { signal });
    const onClose = ({ code }: CloseEvent): void =>
      code === CLOSED.unpaired ? this.#ends.onConnection('unpaired') : this.#lost();
    socket.addEventListener('close', onClose, { signal });
  }

  #receive(event: unknown): void {
    this.#loseAfter(SILENCE_MS);
    if (!isEvent(event)) return;
    if (event.type === 'changed') this.#ends.onChange(event.topics);
    if (event.type !== 'ready') return;
    this.#failures = 0;
    this.#ends.onConnection('online');
    this.#ends.onChange();
  }

  #loseAfter(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lost(), ms);
  }

  #lost(): void {
    this.close();
    this.#ends.onConnection('offline');
    this.#timer = setTimeout(() => this.connect(), Math.min(LONGEST_WAIT_MS, 250 * 2 ** this.#failures++));
  }
}
