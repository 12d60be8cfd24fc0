// The owner's hands: input from Xvfb's own mouse and keyboard, which are not the XTEST devices.
import koffi from 'koffi';

const [MOUSE, KEYBOARD] = [6, 7];
export const KEYCODES = { ctrl: 37, alt: 64, shift: 50, f12: 96, capsLock: 66 };

export function realDevices(display) {
  const [xlib, xi, xtst] = ['libX11.so.6', 'libXi.so.6', 'libXtst.so.6'].map((name) => koffi.load(name));
  const connection = xlib.func('void *XOpenDisplay(const char *)')(display);
  const [mouse, keyboard] = [MOUSE, KEYBOARD].map((id) =>
    xi.func('void *XOpenDevice(void *, ulong)')(connection, id),
  );
  const key = xtst.func('int XTestFakeDeviceKeyEvent(void *, void *, uint, int, int *, int, ulong)');
  const motion = xtst.func('int XTestFakeDeviceMotionEvent(void *, void *, int, int, int *, int, ulong)');
  const queryPointer = xlib.func(
    'int XQueryPointer(void *, ulong, void *, void *, void *, void *, void *, void *, void *)',
  );
  const root = xlib.func('ulong XDefaultRootWindow(void *)')(connection);
  const sync = xlib.func('int XSync(void *, int)');
  return {
    moveMouse() {
      motion(connection, mouse, 1, 0, [3, 3], 2, 0);
      sync(connection, 0);
    },
    pressKey(keycode = KEYCODES.shift) {
      for (const down of [1, 0]) key(connection, keyboard, keycode, down, null, 0, 0);
      sync(connection, 0);
    },
    hold(keycode, isDown) {
      key(connection, keyboard, keycode, Number(isDown), null, 0, 0);
      sync(connection, 0);
    },
    /** The core protocol's mask of modifiers and buttons: Caps Lock is 2, the left button 256. */
    state() {
      const answers = Array.from({ length: 7 }, () => Buffer.alloc(8));
      queryPointer(connection, root, ...answers);
      return answers[6].readUInt32LE();
    },
    close: () => xlib.func('int XCloseDisplay(void *)')(connection),
  };
}
