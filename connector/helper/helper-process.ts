import { fork, type ChildProcess } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  DISPLAY_VARIABLES,
  HEARTBEAT_MS,
  HELPER_FILE,
  SILENCE_MS,
  type AnyMethod,
  type EndReason,
  type HelperMessage,
  type Params,
  type Response,
  type Result,
} from '../../desktop-helper/protocol.ts';
import type { VideoEvent } from '../../desktop-helper/video/protocol.ts';
import { Refusal } from '../../policy/refusal.ts';
import type { Log } from '../state/log.ts';

const BUNDLE = fileURLToPath(new URL(HELPER_FILE, import.meta.url));
const NEEDED = new Set(DISPLAY_VARIABLES.map((name) => name.toUpperCase()));
/** Loading its libraries from a cold disk can take longer than any later silence. */
const START_MS = 20_000;
/** A helper can go on answering pings while the display keeps a request waiting for ever. */
const REQUEST_MS = 180_000;
const EXIT_MS = 3000;
const ERROR_CHARACTERS = 8000;

export const GONE = 'The desktop helper stopped working. The owner finds the detail in gateway.log.';

/** The helper's process. Its channel is an inherited pipe, which no other program can open. */
export class HelperProcess extends EventEmitter<{ ended: [EndReason]; video: [VideoEvent] }> {
  /** Resolves once the process has ended, for whatever reason. */
  readonly gone: Promise<void>;
  readonly #child: ChildProcess;
  /** An event for each request, named by its id. It carries nothing if no answer will come. */
  readonly #answers = new EventEmitter();
  #lastId = 0;
  #patienceMs = START_MS;

  constructor(session: NodeJS.ProcessEnv, log: Log, role?: 'video') {
    super();
    this.#child = fork(BUNDLE, role ? [role] : [], {
      env: Object.fromEntries(Object.entries(session).filter(([name]) => NEEDED.has(name.toUpperCase()))),
      execArgv: [],
      cwd: parse(BUNDLE).root,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      // Whatever ends the gateway, such as Ctrl+C, must leave the helper time to release the keys.
      detached: true,
    });
    this.#child.on('message', (message: HelperMessage) => {
      this.#patienceMs = SILENCE_MS;
      if (!('event' in message)) this.#answers.emit(String(message.id), message);
      else if (message.event === 'video') this.emit('video', message);
      else this.emit('ended', message.reason);
    });
    let errors = '';
    this.#child.stderr?.setEncoding('utf8').on('data', (chunk: string) => {
      if (errors.length < ERROR_CHARACTERS) errors += chunk;
    });
    const heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS);
    this.gone = new Promise<void>((resolve) => {
      this.#child.on('exit', () => resolve()).on('error', () => resolve());
    }).then(() => {
      clearInterval(heartbeat);
      const { exitCode, signalCode, killed: hung } = this.#child;
      if (exitCode !== 0) log.error({ exitCode, signalCode, hung, errors }, 'the desktop helper failed');
      for (const id of this.#answers.eventNames()) this.#answers.emit(id);
    });
  }

  ask<M extends AnyMethod>(method: M, params: Params<M>): Promise<Result<M>> {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      const deadline = setTimeout(() => this.#kill(), REQUEST_MS);
      this.#answers.once(String(id), (response?: Response<M>) => {
        clearTimeout(deadline);
        if (!response) reject(new Refusal(GONE));
        else if ('result' in response) resolve(response.result);
        else reject(new (response.error.code === 'fault' ? Error : Refusal)(response.error.message));
      });
      this.#child.send({ id, method, params }, (error) => error && this.#answers.emit(String(id)));
    });
  }

  /** Interrupts whatever it is doing, and resolves once it has ended. */
  async close(): Promise<void> {
    const deadline = setTimeout(() => this.#kill(), EXIT_MS);
    await this.ask('stop', {}).catch(() => undefined);
    if (this.#child.connected) this.#child.disconnect();
    await this.gone;
    clearTimeout(deadline);
  }

  // Beats are counted, not clock time, so that a PC that slept does not look like a helper that hangs.
  #beat(): void {
    this.#patienceMs -= HEARTBEAT_MS;
    if (this.#patienceMs < 0) this.#kill();
    else this.ask('ping', {}).catch(() => undefined);
  }

  #kill(): void {
    this.#child.kill('SIGKILL');
  }
}
