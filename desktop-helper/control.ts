// One spell of control. Whatever captures or acts does so through `use`, which fails once control has ended.
import { setTimeout as sleep } from 'node:timers/promises';
import { type BackEnd, DesktopError } from './back-end.ts';
import { type Guard, startGuard } from './guard.ts';
import { Lookout } from './lookout.ts';
import type { JudgedWindow } from './protection.ts';
import type { EndReason, Monitor, ScreenInfo, WindowInfo } from './protocol.ts';

const PATROL_MS = 500;
/** No system reports a change of title, and Windows none at all. */
const LIST_MS = 250;
const ENDINGS: Record<EndReason, string> = {
  takeover: 'The owner took over the mouse or keyboard, so desktop control has ended.',
  locked: 'The screen is locked or can no longer be used, so desktop control has ended.',
  'watcher-lost': "The owner's input can no longer be watched, so desktop control has ended.",
  stopped: 'Desktop control has ended.',
};

export function describeWindow(window: JudgedWindow): WindowInfo {
  const { id, title, programs, bounds, active } = window;
  const program = programs[0] ?? '';
  return { id, title: window.protected ? '' : title, program, bounds, active, protected: window.protected };
}

export class Control {
  readonly lookout: Lookout;
  readonly #backEnd: BackEnd;
  readonly #onEnded: (reason: EndReason) => void;
  readonly #ending = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  #guard: Guard | undefined;
  #released: Promise<void> | undefined;
  monitors: Monitor[] = [];

  constructor(backEnd: BackEnd, protectedWindows: string[], onEnded: (reason: EndReason) => void) {
    this.#backEnd = backEnd;
    this.lookout = new Lookout(protectedWindows);
    this.#onEnded = onEnded;
  }

  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  async start(): Promise<void> {
    const obstacle = await this.use((system) => system.obstacle());
    if (obstacle) throw new DesktopError('unavailable', obstacle);
    const onLost = (): void => void this.end('watcher-lost');
    this.#guard = startGuard(onLost);
    // Early, because nothing is captured until the windows have been followed for a moment.
    await Promise.all([this.#guard.ready, this.followWindows()]);
    await this.use((system) => system.watch({ onInput: () => void this.end('takeover'), onLost }));
    if (await this.use((system) => system.modifierHeld())) {
      const cause =
        'Ctrl, Alt, Shift or Meta is held down at the PC. The owner must let go, or press each once.';
      throw new DesktopError('unavailable', cause);
    }
    await this.#followMonitors();
    this.#patrol().catch(onLost);
  }

  async use<T>(work: (system: BackEnd) => Promise<T>): Promise<T> {
    this.signal.throwIfAborted();
    const running = work(this.#backEnd);
    this.#running.add(running);
    try {
      return await running;
    } finally {
      this.#running.delete(running);
      this.signal.throwIfAborted();
    }
  }

  /** For a check and the input that rests on it, so that no window slips in between. */
  atOnce<T>(work: () => Promise<T>): Promise<T> {
    return this.use((system) => system.holdStill?.(work) ?? work());
  }

  async pause(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.signal }).catch(() => this.signal.throwIfAborted());
  }

  windows(): Promise<JudgedWindow[]> {
    return this.lookout.list(() => this.use((system) => system.windows()));
  }

  /** Keeps the lookout informed until control ends. */
  async followWindows(): Promise<void> {
    // A failure that lasts also fails every capture.
    const list = (): void => void this.windows().catch(() => undefined);
    const timer = setInterval(() => this.lookout.recent(LIST_MS / 2) ?? list(), LIST_MS).unref();
    const unwatch = this.#backEnd.watchWindows?.((change) => {
      this.lookout.hear(change);
      if (change.kind !== 'moved' || !this.lookout.recent(LIST_MS / 5)) list();
    });
    this.signal.addEventListener('abort', () => {
      clearInterval(timer);
      unwatch?.();
    });
    await this.windows();
  }

  async screen(known?: JudgedWindow[]): Promise<ScreenInfo> {
    const [windows, pointer] = await Promise.all([
      known ?? this.windows(),
      this.use((system) => system.pointer()),
    ]);
    return {
      monitors: this.monitors,
      windows: windows.filter(({ popup }) => !popup).map(describeWindow),
      pointer,
    };
  }

  /** Takes effect before it returns, and resolves once everything is released. */
  end(reason: EndReason): Promise<void> {
    if (!this.signal.aborted) {
      this.#ending.abort(new DesktopError('ended', ENDINGS[reason]));
      if (reason !== 'stopped') this.#onEnded(reason);
    }
    this.#released ??= this.#release();
    return this.#released;
  }

  async #release(): Promise<void> {
    try {
      // A call that is under way could otherwise press or bind a key after the release.
      await Promise.race([Promise.allSettled(this.#running), sleep(1000)]);
      await this.#backEnd.release();
      this.#guard?.dismiss();
    } catch {
      // The guard takes over from here.
      process.exit(1);
    }
  }

  async #patrol(): Promise<void> {
    for (;;) {
      await this.pause(PATROL_MS);
      if (await this.use((system) => system.obstacle())) return this.end('locked');
      await this.#followMonitors();
    }
  }

  async #followMonitors(): Promise<void> {
    const monitors = await this.use((system) => system.monitors());
    if (JSON.stringify(monitors) === JSON.stringify(this.monitors)) return;
    this.monitors = monitors;
    await this.use((system) => system.showBorder(monitors));
  }
}
