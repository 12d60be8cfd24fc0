import type { Notifications } from '../../../owner/notifications.ts';
import type { Programs } from '../../../system/programs.ts';
import { ask, attempt, failure } from '../../machine/probe.ts';
import { linuxHolder } from './linux.ts';
import { macosHolder } from './macos.ts';
import { windowsHolder } from './windows.ts';

/** A program that keeps the PC awake until it is ended, or the process with the given pid is. */
export interface Holder {
  program: string;
  args: string[];
}

const HOLDERS: Partial<Record<NodeJS.Platform, (pid: number) => Holder>> = {
  darwin: macosHolder,
  win32: windowsHolder,
};
const RENEW_MS = 7 * 86_400_000;

export class KeepAwake {
  readonly #parts: { programs: Programs; notifications: Notifications };
  readonly #onError: (error: unknown) => void;
  #holding: AbortController | undefined;

  constructor(
    parts: { programs: Programs; notifications: Notifications },
    onError: (error: unknown) => void,
  ) {
    this.#parts = parts;
    this.#onError = onError;
  }

  /** A hold that failed is not tried again until it has been let go. */
  set(isWanted: boolean): void {
    if (isWanted === (this.#holding !== undefined)) return;
    this.#holding?.abort();
    this.#holding = isWanted ? new AbortController() : undefined;
    if (this.#holding) this.#hold(this.#holding.signal).catch(this.#onError);
  }

  async #hold(signal: AbortSignal): Promise<void> {
    const { programs, notifications } = this.#parts;
    const { program, args } = (HOLDERS[process.platform] ?? linuxHolder)(process.pid);
    const { value: ran, unknown } = await attempt(
      ask(programs, program, args, { signal, cutAfterMs: RENEW_MS }),
    );
    if (signal.aborted) return;
    if (ran?.cut) return this.#hold(signal);
    const message = `The PC cannot be kept awake for the watched job. ${ran ? failure(program, ran).message : unknown}`;
    notifications.add({ severity: 'important', source: 'watch', message });
  }
}
