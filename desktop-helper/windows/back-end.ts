import { setImmediate, setTimeout } from 'node:timers/promises';
import { DesktopError, type BackEnd, type SystemWindow, type Watcher } from '../back-end.ts';
import type { Button, Monitor, Point, Rect } from '../protocol.ts';
import {
  BUTTONS,
  INPUT_BYTES,
  KEY,
  keyEvent,
  MOUSE,
  mouseEvent,
  moveEvent,
  PROBE,
  textEvents,
} from './input-events.ts';
import { chordEvents, MODIFIER_KEYS, virtualKeyEvent } from './keys.ts';
import { capture, monitors, pointer } from './screen.ts';
import { idleMs, sessionObstacle } from './session.ts';
import { WatcherThread } from './watcher.ts';
import { Win32 } from './win32.ts';
import { elevatedObstacle, listWindows, wheelReaches, windowAt } from './window-list.ts';

const SM_SWAPBUTTON = 23;
const VIRTUAL_SCREEN = { x: 76, y: 77, width: 78, height: 79 };
const WHEEL_DELTA = 120;
const UNASSIGNED_KEY = 0xe8;
/** Shift, Ctrl and Alt on either side, and both Windows keys. */
const EITHER_MODIFIERS = [0x10, 0x11, 0x12, 0x5b, 0x5c];
const LANDING_MS = 200;

class WindowsBackEnd implements BackEnd {
  readonly system = 'Windows';
  readonly #win = new Win32();
  /** The events that would let go of the buttons that we hold. Keys are never held between calls. */
  readonly #held = new Set<number>();
  #thread: WatcherThread | undefined;

  #obstacle(): string | undefined {
    return sessionObstacle(this.#win) ?? elevatedObstacle(this.#win);
  }

  async obstacle(): Promise<string | undefined> {
    this.#thread?.allClear();
    return this.#obstacle();
  }

  async idleMs(): Promise<number | undefined> {
    return idleMs(this.#win);
  }

  async monitors(): Promise<Monitor[]> {
    return monitors(this.#win);
  }

  async windows(): Promise<SystemWindow[]> {
    return listWindows(this.#win);
  }

  async windowAt(point: Point): Promise<number | undefined> {
    return windowAt(this.#win, point);
  }

  async pointer(): Promise<Point> {
    return pointer(this.#win);
  }

  async capture(area: Rect, into: Buffer): Promise<void> {
    capture(this.#win, area, into);
  }

  async watch(watcher: Watcher): Promise<void> {
    await this.release();
    const thread = (this.#thread = new WatcherThread(watcher));
    const probes = [
      keyEvent(UNASSIGNED_KEY, 0, KEY.up, PROBE),
      mouseEvent(BUTTONS.middle.up, { tag: PROBE }),
    ];
    try {
      await thread.expect(['hooked']);
      await thread.expect(['keyboard', 'mouse'], () => this.#inject(probes));
    } catch (error) {
      await this.release();
      throw error;
    }
  }

  async modifierHeld(): Promise<boolean> {
    return EITHER_MODIFIERS.some((key) => this.#win.GetAsyncKeyState(key) < 0);
  }

  showBorder(shown: Monitor[]): Promise<void> {
    return this.#watching().showBorder(shown.map(({ bounds }) => bounds));
  }

  async release(): Promise<void> {
    const thread = this.#thread;
    this.#thread = undefined;
    // A locked screen takes no input, so what could not be let go is tried again next time.
    if (this.#inject([...this.#held].map((up) => mouseEvent(up)))) this.#held.clear();
    await thread?.stop();
  }

  async prepareRescue(): Promise<() => Promise<void>> {
    return async () => this.#letGoOfEverything();
  }

  #letGoOfEverything(): void {
    const isDown = (key: number): boolean => this.#win.GetAsyncKeyState(key) < 0;
    const buttons = Object.values(BUTTONS).filter(({ virtualKey }) => isDown(virtualKey));
    this.#inject([
      ...buttons.map(({ up }) => mouseEvent(up)),
      ...MODIFIER_KEYS.filter(isDown).map((key) => virtualKeyEvent(this.#win, key, false)),
    ]);
  }

  async move(to: Point): Promise<void> {
    const metric = (name: keyof Rect): number => this.#win.GetSystemMetrics(VIRTUAL_SCREEN[name]);
    await this.#send([
      moveEvent(to, { x: metric('x'), y: metric('y'), width: metric('width'), height: metric('height') }),
    ]);
    // A click goes where the pointer is, which must be the place that was judged.
    const deadline = performance.now() + LANDING_MS;
    for (let at = pointer(this.#win); at.x !== to.x || at.y !== to.y; at = pointer(this.#win)) {
      if (performance.now() > deadline)
        throw new DesktopError('refused', 'The pointer did not get there. A program may be holding it.');
      await setTimeout(5);
      this.#watching();
    }
  }

  async button(button: Button, down: boolean): Promise<void> {
    // SendInput presses physical buttons, which a left-handed owner has swapped.
    const swapped = { left: BUTTONS.right, middle: BUTTONS.middle, right: BUTTONS.left };
    const flags = (this.#win.GetSystemMetrics(SM_SWAPBUTTON) ? swapped : BUTTONS)[button];
    this.#watching();
    if (down) this.#held.add(flags.up);
    await this.#send([mouseEvent(down ? flags.down : flags.up)], () => down || this.#held.delete(flags.up));
  }

  async scroll(dx: number, dy: number): Promise<void> {
    if (!wheelReaches(this.#win, pointer(this.#win)))
      throw new DesktopError(
        'refused',
        'On this PC only the active window scrolls. Click that window first.',
      );
    // One event a notch, as from a real wheel, whose positive direction is up.
    const notches = (wheel: number, count: number): Buffer[] =>
      Array.from({ length: Math.abs(count) }, () =>
        mouseEvent(wheel, { data: Math.sign(count) * WHEEL_DELTA }),
      );
    return this.#send([...notches(MOUSE.wheel, -dy), ...notches(MOUSE.sideWheel, dx)]);
  }

  async press(keys: string[]): Promise<void> {
    await this.#send(chordEvents(this.#win, keys));
  }

  type(text: string): Promise<void> {
    return this.#send(textEvents(text));
  }

  #watching(): WatcherThread {
    const thread = this.#thread;
    if (!thread?.allClear()) throw new DesktopError('ended', 'Desktop control has ended.');
    return thread;
  }

  #inject(events: Buffer[]): boolean {
    return (
      events.length === 0 ||
      this.#win.SendInput(events.length, Buffer.concat(events), INPUT_BYTES) === events.length
    );
  }

  async #send(events: Buffer[], onSent?: () => void): Promise<void> {
    this.#watching();
    // SendInput reports success for input that an elevated window never gets.
    const obstacle = this.#obstacle();
    if (obstacle !== undefined) throw new DesktopError('refused', obstacle);
    if (!this.#inject(events)) {
      this.#letGoOfEverything();
      throw new DesktopError(
        'refused',
        this.#obstacle() ?? 'Windows would not take the input. Another program may be blocking it.',
      );
    }
    onSent?.();
    await setImmediate();
    this.#watching();
  }
}

export async function openBackEnd(): Promise<BackEnd> {
  if (process.arch === 'ia32')
    throw new DesktopError('unavailable', 'Desktop control needs a 64-bit build of Node.');
  return new WindowsBackEnd();
}
