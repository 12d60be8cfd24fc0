// What a system must provide. Who may act, where and when is decided above it, once for all systems.
import type { Button, FailureCode, Monitor, Point, Rect } from './protocol.ts';

/** An expected failure, whose message names the cause and reaches the chat. */
export class DesktopError extends Error {
  readonly code: FailureCode;

  constructor(code: FailureCode, message: string) {
    super(message);
    this.code = code;
  }
}

export interface SystemWindow {
  id: number;
  title: string;
  /** What the owner might call its program, best first: its class, or its file without `.exe`. */
  programs: string[];
  pid: number | undefined;
  /** With its frame. */
  bounds: Rect;
  /** The part that surely hides what lies beneath. Without it, a protected window below is blacked out there too. */
  solid?: Rect;
  /** It gets the keys. */
  active: boolean;
  /** A menu, tooltip or the like: it is not listed, and is protected if its process has a protected window. */
  popup: boolean;
  /** Protected whatever the owner's list says, such as a run dialog known only by its parts. */
  sensitive?: boolean;
  /** The desktop's own switcher, preview, menu or prompt. It is protected, but Escape may close it. */
  shell?: boolean;
  /** The system would drop our input. */
  elevated?: boolean;
}

export interface WindowChange {
  /** A change of size or of place in the stack is a move. */
  kind: 'opened' | 'closed' | 'moved';
  id: number;
}

export interface Watcher {
  /** Any input that this back end did not send. */
  onInput(): void;
  /** Input can no longer be seen. */
  onLost(): void;
}

/** Input methods resolve once the system has the events and the watcher has had its turn. */
export interface BackEnd {
  readonly system: string;
  /** Why the desktop cannot be used just now, such as a locked screen. Asked twice a second. */
  obstacle(): Promise<string | undefined>;
  idleMs(): Promise<number | undefined>;
  monitors(): Promise<Monitor[]>;
  /** Those on show, topmost first, without the border. Asked before every input, so it must be quick. */
  windows(): Promise<SystemWindow[]>;
  /** Reports changes as they happen, where the system can, until what it gives is called. */
  watchWindows?(listener: (change: WindowChange) => void): () => void;
  /** The id, as in `windows`, of the window that a click there would reach. */
  windowAt(point: Point): Promise<number | undefined>;
  pointer(): Promise<Point>;
  /** Fills `into` with four bytes a pixel (blue, green, red, unused), top row first. */
  capture(area: Rect, into: Buffer): Promise<void>;
  /** Calls the listener at the next repaint, and again after each call of what it gives. */
  watchRepaints?(listener: () => void): Promise<(() => void) | undefined>;

  /** Resolves once the watcher is known to work, and rejects otherwise. */
  watch(watcher: Watcher): Promise<void>;
  /** Whether Ctrl or the like is down, which would turn text into shortcuts. */
  modifierHeld(): Promise<boolean>;
  /** Gold and click-through, on each monitor, in place of any earlier border. */
  showBorder(monitors: Monitor[]): Promise<void>;
  /** Releases what is held, restores the keymap, removes the border and stops the watcher. Safe to repeat. */
  release(): Promise<void>;
  /**
   * Called in a second process before control starts. What it returns is run if the helper dies or hangs,
   * and undoes whatever outlives a process: held keys and buttons, a changed keymap.
   */
  prepareRescue(): Promise<() => Promise<void>>;

  /** Keeps windows and the focus still during some brief work, where the system can. */
  holdStill?<T>(work: () => Promise<T>): Promise<T>;
  /** Whether some program takes every key, whichever window has the focus. */
  keyboardGrabbed?(): Promise<boolean>;
  move(to: Point): Promise<void>;
  button(button: Button, down: boolean): Promise<void>;
  scroll(dx: number, dy: number): Promise<void>;
  /** Presses the keys (NAMED_KEYS or single characters) in order and releases them in reverse. */
  press(keys: string[]): Promise<void>;
  /** Comes before `press` and `type`, and sends no input. Says how many of the characters are now ready. */
  prepareTyping?(characters: string[]): Promise<number>;
  /** A few printable characters, sent at once with no waiting. Enter and Tab come through `press`. */
  type(text: string): Promise<void>;
}

// Each system's folder has a back-end.ts that exports `openBackEnd(): Promise<BackEnd>`.
// It throws an `unavailable` DesktopError where there is no desktop to use.
