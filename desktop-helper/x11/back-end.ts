import { setTimeout as sleep } from 'node:timers/promises';
import type { BackEnd } from '../back-end.ts';
import type { Monitor, Point, Rect } from '../protocol.ts';
import { type Border, drawBorder } from './border.ts';
import { screenCapture } from './capture.ts';
import { ask, connect } from './connection.ts';
import { Injector, type Input } from './injector.ts';
import { Keyboard } from './keyboard.ts';
import { readKeymap, returnKeys, spareKeys } from './keymap.ts';
import { ping } from './ping.ts';
import { watchRepaints } from './repaints.ts';
import { isLocker, sessionLock } from './screen-lock.ts';
import { watchWindows } from './window-changes.ts';
import { WindowList } from './window-list.ts';

const BUTTONS = { left: 1, middle: 2, right: 3 };
const WHEEL = { up: 4, down: 5, left: 6, right: 7 };
const THAW_MS = 3000;

export async function openBackEnd(): Promise<BackEnd> {
  const x = await connect();
  const { client, root } = x;
  const shape = await x.extension('shape');
  const list = new WindowList(x, shape, await x.extension('res'));
  const injector = new Injector(x, await x.extension('xtest'), await x.extension('xinput'));
  const caughtUp = async (timeoutMs: number): Promise<boolean> =>
    ping(x, await list.focusedClient(), timeoutMs);
  const keyboard = new Keyboard(x, await x.extension('xkb'), injector, caughtUp);
  const isLocked = sessionLock();
  const held = new Set<number>();
  let border: Border | undefined;
  let buttonMap: number[] = [];

  /** The owner may have swapped the buttons. */
  const physical = (button: number): number => buttonMap.indexOf(button) + 1 || button;
  const lift = (buttons: Iterable<number>): Input[] =>
    [...buttons].map((code) => ({ type: 'buttonUp', code }));

  function notches(count: number, button: number): Input[] {
    const code = physical(button);
    return Array.from({ length: Math.abs(count) }, (): Input[] => [
      { type: 'buttonDown', code },
      ...lift([code]),
    ]).flat();
  }

  async function pointer(): Promise<Point> {
    const { rootX, rootY } = await ask<{ rootX: number; rootY: number }>((reply) =>
      client.QueryPointer(root, reply),
    );
    return { x: rootX, y: rootY };
  }

  /**
   * A window manager freezes the pointer at a press until it has dealt with it. If the pointer is moved
   * meanwhile, the release lands at the new place, and the click is lost.
   */
  async function released(button: number): Promise<void> {
    for (const deadline = performance.now() + THAW_MS; performance.now() < deadline; await sleep(1)) {
      const { keyMask } = await ask<{ keyMask: number }>((reply) => client.QueryPointer(root, reply));
      if (!(keyMask & (0x80 << button))) return;
    }
  }

  async function monitors(): Promise<Monitor[]> {
    const query = x
      .extension('xinerama')
      .then((xinerama) => ask<Rect[]>((reply) => xinerama.QueryScreens(reply)));
    const screens = await query.catch((): Rect[] => []);
    // The server lists the primary monitor first.
    return (screens.length > 0 ? screens : [await x.geometry(root)]).map(({ x, y, width, height }, at) => ({
      name: `Monitor ${at + 1}`,
      primary: at === 0,
      bounds: { x, y, width, height },
    }));
  }

  return {
    system: 'X11',
    monitors,
    pointer,
    capture: screenCapture(x),
    watchRepaints: (listener) => watchRepaints(x, listener),
    watchWindows: (listener) => watchWindows(x, listener),
    windows: () => list.list(border?.windows ?? []),
    async obstacle() {
      const locked = (await isLocked()) || (await list.list([])).some(({ programs }) => isLocker(programs));
      return locked ? 'The screen is locked. The owner must unlock it.' : undefined;
    },
    async idleMs() {
      const saver = await x.extension('screen-saver').catch(() => undefined);
      return saver && (await ask<{ idle: number }>((reply) => saver.QueryInfo(root, reply))).idle;
    },
    windowAt: (point) => list.at(point),
    modifierHeld: () => keyboard.modifierHeld(),
    async watch(watcher) {
      buttonMap = await ask((reply) => client.GetPointerMapping(reply));
      // No program sees the release of a key that is up. It also makes the server show XTEST's own keymap.
      const proof: Input[] = [
        { type: 'keyUp', code: x.keycodes.first + 1 },
        { type: 'move', to: await pointer() },
      ];
      await injector.watch(watcher, proof);
    },
    async showBorder(shown) {
      border?.remove();
      border = drawBorder(
        x,
        shape,
        shown.map(({ bounds }) => bounds),
      );
      await client.sync();
    },
    async release() {
      injector.stopWatching();
      border?.remove();
      border = undefined;
      await injector.send(lift(held));
      held.clear();
      await keyboard.restore();
    },
    async prepareRescue() {
      const spare = spareKeys(await readKeymap(x));
      return async () => {
        // The server drops what a dead client sent but it had not yet run, which may be half a chord.
        const down = await ask<Buffer>((reply) => client.QueryKeymap(reply));
        const keys = Array.from({ length: 256 }, (_, code) => code).filter(
          (code) => (down.readUInt8(code >> 3) >> (code & 7)) & 1,
        );
        await injector.send([
          ...keys.map((code): Input => ({ type: 'keyUp', code })),
          ...lift(Object.values(BUTTONS)),
        ]);
        await returnKeys(x, spare);
      };
    },
    async holdStill(work) {
      client.GrabServer();
      try {
        return await work();
      } finally {
        client.UngrabServer();
        await client.flush();
      }
    },
    keyboardGrabbed: () => x.keyboardGrabbed(),
    move: (to) => injector.send([{ type: 'move', to }]),
    async button(button, down) {
      const code = physical(BUTTONS[button]);
      held[down ? 'add' : 'delete'](code);
      await injector.send([{ type: down ? 'buttonDown' : 'buttonUp', code }]);
      if (!down) await released(BUTTONS[button]);
    },
    scroll: (dx, dy) =>
      injector.send([
        ...notches(dy, dy < 0 ? WHEEL.up : WHEEL.down),
        ...notches(dx, dx < 0 ? WHEEL.left : WHEEL.right),
      ]),
    prepareTyping: (characters) => keyboard.prepare(characters),
    press: (keys) => keyboard.send([keys]),
    type: (text) => keyboard.send(Array.from(text, (character) => [character])),
  };
}
