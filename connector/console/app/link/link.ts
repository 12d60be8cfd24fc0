import { startAuthentication, startRegistration } from '@simplewebauthn/browser';
import type { Topic } from '../../../owner/views.ts';
import { ConsoleClient, Refused, type Identity } from '../../client.ts';
import { ROUTES, type CallReply, type Hello } from '../../protocol.ts';
import { Events, type Connection } from './events.ts';
import { canKeepKeys, keep } from './kept.ts';
import { Observable } from './observable.ts';
import { Reading, type Freshness } from './reading.ts';
import type { Args, Data, Tool } from './tools.ts';

/** Answers that no screen shows are kept up to this many, so that going back is instant. */
const REMEMBERED = 40;
/** No call takes this long. Without a limit, one that a lost network swallowed would hold up its screen. */
const CALL_MS = 120_000;
const SLOWEST_BYTES_PER_MS = 20;

const UNREACHABLE =
  'The PC did not answer. Check that it is on, and that Tailscale is connected on this device.';

function passkeyFailure(error: unknown): never {
  if (error instanceof Error && error.name !== 'NotAllowedError')
    throw new Error(`The passkey cannot be used here: ${error.message}`);
  throw new Error('The passkey check was cancelled or failed, so nothing was done.');
}

/** A reading's key holds its tool's name, which settles the type of its data. */
const isOf = <T>(reading: unknown): reading is Reading<T> => reading instanceof Reading;

/** The app's one way to the PC: it calls tools, and reads again what is on screen when told of a change. */
export class Link {
  readonly connection: Observable<Connection>;
  readonly pcName: Observable<string>;
  /** Counts the sockets that were opened: one each time the app comes back into sight or reach. */
  readonly visits = new Observable(0);
  /** Unsent replies, by session. They last until the app is closed. */
  readonly drafts = new Map<string, string>();
  readonly client: ConsoleClient;
  readonly #events: Events;
  readonly #readings = new Map<string, Pick<Reading<unknown>, 'changed' | 'isFollowed'>>();
  #requests = new AbortController();
  #clockAheadMs = 0;
  #version: string | undefined;

  constructor(identity: Identity | undefined, pcName: string) {
    this.connection = new Observable<Connection>(identity ? 'connecting' : 'unpaired');
    this.pcName = new Observable(pcName);
    this.client = new ConsoleClient(
      {
        origin: '',
        fetch: (url, init) => this.#fetch(url, init),
        createPasskey: (optionsJSON) => startRegistration({ optionsJSON }).catch(passkeyFailure),
        usePasskey: (optionsJSON) => startAuthentication({ optionsJSON }).catch(passkeyFailure),
      },
      identity,
    );
    this.#events = new Events({
      authorize: () => this.hello().then(() => this.client.authorization('GET', ROUTES.events)),
      onConnection: (state) => this.#become(state),
      onChange: (topics) => this.#changed(topics),
    });
  }

  get deviceId(): string | undefined {
    return this.client.identity?.id;
  }

  /** The PC's time, by which approvals expire. */
  now(): number {
    return Date.now() + this.#clockAheadMs;
  }

  connect(): void {
    if (this.connection.value !== 'unpaired') this.#events.connect();
  }

  async hello(): Promise<Hello> {
    const hello = await this.client.hello();
    // An app on a Home Screen can stay open for weeks, and must not outlive its gateway's version.
    if ((this.#version ??= hello.version) !== hello.version) location.reload();
    this.#clockAheadMs = hello.now - Date.now();
    if (hello.name !== this.pcName.value) void keep('pcName', hello.name);
    this.pcName.set(hello.name);
    return hello;
  }

  async pair(code: string, name: string): Promise<void> {
    // First, so that the code is not spent on a device that would forget its key.
    if (!(await canKeepKeys()))
      throw new Error(
        'This browser cannot keep a key. Leave private browsing, or exempt this site from Lockdown Mode.',
      );
    await keep('identity', await this.client.pair(code, name));
    this.connection.set('connecting');
    this.connect();
  }

  /** A refusal is thrown, with the tool's own words. */
  async reply<Name extends Tool>(tool: Name, args: Args<Name>): Promise<CallReply<Data<Name>>> {
    const reply = await this.client.call<Data<Name>>(tool, args).catch((error: unknown) => {
      if (error instanceof Refused && error.failure.error === 'unpaired') this.#become('unpaired');
      throw error;
    });
    if (reply.isError) throw new Error(reply.text);
    return reply;
  }

  async call<Name extends Tool>(tool: Name, args: Args<Name>): Promise<Data<Name>> {
    const { data, text } = await this.reply(tool, args);
    if (data === undefined) throw new Error(text);
    return data;
  }

  reading<Name extends Tool>(tool: Name, args: Args<Name>, freshness: Freshness): Reading<Data<Name>> {
    const key = JSON.stringify([tool, args]);
    const known = this.#readings.get(key);
    if (isOf<Data<Name>>(known)) return known;
    const unused = [...this.#readings].filter(([, { isFollowed }]) => !isFollowed);
    for (const [old] of unused.slice(0, -REMEMBERED)) this.#readings.delete(old);
    const reading = new Reading(() => this.call(tool, args), freshness);
    this.#readings.set(key, reading);
    return reading;
  }

  async #fetch(url: string, init: RequestInit): Promise<Response> {
    const request = new AbortController();
    const abort = (): void => request.abort();
    const uploadMs = typeof init.body === 'string' ? init.body.length / SLOWEST_BYTES_PER_MS : 0;
    const timer = setTimeout(abort, CALL_MS + uploadMs);
    const { signal: lost } = this.#requests;
    lost.addEventListener('abort', abort);
    try {
      return await fetch(url, { ...init, signal: request.signal });
    } catch {
      throw new Error(UNREACHABLE);
    } finally {
      clearTimeout(timer);
      lost.removeEventListener('abort', abort);
    }
  }

  #become(state: Connection): void {
    if (state === 'offline' && this.connection.value !== 'offline') {
      this.#requests.abort();
      this.#requests = new AbortController();
    }
    if (state === 'unpaired') {
      this.#events.close();
      this.#readings.clear();
      this.drafts.clear();
    }
    this.connection.set(state);
  }

  #changed(topics?: readonly Topic[]): void {
    for (const reading of this.#readings.values()) reading.changed(topics);
    if (!topics) this.visits.set(this.visits.value + 1);
  }
}
