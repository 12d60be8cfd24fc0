// Exact typing on any layout. Every key goes down and up within one write.
import type { Extensions } from 'x11';
import { DesktopError } from '../back-end.ts';
import { ask, type Connection } from './connection.ts';
import type { Injector, Input } from './injector.ts';
import {
  bindKeys,
  findKey,
  type Keymap,
  readKeymap,
  returnKeys,
  spareKeys,
  stillBorrowed,
  symbolOf,
} from './keymap.ts';

const CORE_KEYBOARD = 0x100;
/** Shift Lock and Caps Lock. */
const CASE_LOCKS = 0b11;
/** No more than this is typed before the program has shown that it keeps up. */
const LOOK_AHEAD = 256;
const CATCH_UP_MS = 10_000;
const LAST_CATCH_UP_MS = 1000;

export class Keyboard {
  readonly #x: Connection;
  readonly #xkb: Extensions['xkb'];
  readonly #injector: Injector;
  readonly #caughtUp: (timeoutMs: number) => Promise<boolean>;
  readonly #borrowed = new Set<number>();
  #keymap: Keymap = new Map();
  #hasMore = false;
  /** Control may end during a wait, after which no key may be borrowed. */
  #restores = 0;
  #locks = { lockedMods: 0, lockedGroup: 0 };

  /** `caughtUp` waits until the focused program has handled all that it was sent. */
  constructor(
    x: Connection,
    xkb: Extensions['xkb'],
    injector: Injector,
    caughtUp: (ms: number) => Promise<boolean>,
  ) {
    this.#x = x;
    this.#xkb = xkb;
    this.#injector = injector;
    this.#caughtUp = caughtUp;
  }

  async modifierHeld(): Promise<boolean> {
    const state = await ask<{ baseMods: number; latchedMods: number }>((reply) =>
      this.#xkb.GetState(CORE_KEYBOARD, reply),
    );
    return (state.baseMods | state.latchedMods) !== 0;
  }

  async prepare(characters: string[]): Promise<number> {
    if (this.#hasMore) await this.#waitForProgram();
    this.#locks = await ask((reply) => this.#xkb.GetState(CORE_KEYBOARD, reply));
    const keymap = (this.#keymap = await readKeymap(this.#x));
    const usable = new Set([...spareKeys(keymap), ...stillBorrowed(keymap, this.#borrowed)]);
    const missing = new Set<string>();
    let ready = 0;
    for (const character of characters.slice(0, LOOK_AHEAD)) {
      const key = findKey(keymap, character);
      if ((!key || usable.has(key.code)) && !missing.has(character) && missing.size === usable.size) break;
      if (key) usable.delete(key.code);
      else missing.add(character);
      ready++;
    }
    if (ready === 0 && characters.length > 0)
      throw new DesktopError(
        'refused',
        'The keyboard layout lacks a character, and has no spare key for it.',
      );
    if (missing.size > 0) await this.#borrow([...usable], [...missing]);
    this.#hasMore = ready < characters.length;
    return ready;
  }

  async #borrow(codes: number[], characters: string[]): Promise<void> {
    const bindings = new Map(characters.map((character, at) => [codes[at] ?? 0, symbolOf(character)]));
    // A program looks a key up when it gets to the event, and would find the new character.
    const reuses = [...bindings.keys()].some((code) => this.#borrowed.has(code));
    if (reuses) await this.#waitForProgram();
    for (const code of bindings.keys()) this.#borrowed.add(code);
    bindKeys(this.#x, bindings);
    await this.#waitForProgram();
    this.#keymap = await readKeymap(this.#x);
  }

  async #waitForProgram(): Promise<void> {
    const restores = this.#restores;
    const answered = await this.#caughtUp(CATCH_UP_MS);
    if (restores !== this.#restores) throw new DesktopError('ended', 'Desktop control has ended.');
    this.#hasMore = false;
    if (!answered) throw new DesktopError('refused', 'The window is not responding.');
  }

  #chord(keys: string[]): Input[] {
    const codes = keys.flatMap((name) => {
      const key = findKey(this.#keymap, name);
      const shift = findKey(this.#keymap, 'shift');
      if (!key || !shift) throw new DesktopError('refused', 'The keyboard layout lacks one of those keys.');
      return key.shifted ? [shift.code, key.code] : [key.code];
    });
    const down = [...new Set(codes)];
    return [
      ...down.map((code): Input => ({ type: 'keyDown', code })),
      ...down.toReversed().map((code): Input => ({ type: 'keyUp', code })),
    ];
  }

  /** Sends the chords with Caps Lock off and the first layout chosen, and puts both back. */
  async send(chords: string[][]): Promise<void> {
    const inputs = chords.flatMap((keys) => this.#chord(keys));
    const { lockedMods, lockedGroup } = this.#locks;
    if (!(lockedMods & CASE_LOCKS) && !lockedGroup) return this.#injector.send(inputs);
    const lock = (mods: number, group: number): void =>
      this.#xkb.LatchLockState(CORE_KEYBOARD, CASE_LOCKS, mods & CASE_LOCKS, true, group, 0, 0, false, 0);
    lock(0, 0);
    return this.#injector.send(inputs, () => lock(lockedMods, lockedGroup));
  }

  async restore(): Promise<void> {
    this.#restores++;
    if (this.#borrowed.size === 0) return;
    await this.#caughtUp(LAST_CATCH_UP_MS);
    await returnKeys(this.#x, this.#borrowed);
    this.#borrowed.clear();
  }
}
