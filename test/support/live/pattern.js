// A strip of cells on the desktop that spells a number, and reading it back from the card's picture.
import { setTimeout as sleep } from 'node:timers/promises';
import x11 from 'x11';

export const STRIP = { x: 64, y: 32, cell: 32, bits: 12 };
const COLOURS = [0xff_00_00, 0x00_ff_00, 0x00_00_ff];
const WIDTH = (STRIP.bits + COLOURS.length) * STRIP.cell;

export async function showPattern(desktop, { x = STRIP.x } = {}) {
  const display = await new Promise((resolve, reject) =>
    x11.createClient({ display: desktop.env.DISPLAY }, (error, made) =>
      error ? reject(error) : resolve(made),
    ),
  );
  const { client } = display;
  const [window, pixmap, pen] = [client.AllocID(), client.AllocID(), client.AllocID()];
  const { root } = display.screen[0];
  client.CreateWindow(window, root, x, STRIP.y, WIDTH, STRIP.cell, 0, 0, 0, 0, { overrideRedirect: 1 });
  client.CreatePixmap(pixmap, root, 24, WIDTH, STRIP.cell);
  client.CreateGC(pen, pixmap, {});
  let number = 0;
  return {
    /** Shows the next number, all at once, and gives it. */
    async advance() {
      number = (number % (2 ** STRIP.bits - 1)) + 1;
      const bits = Array.from({ length: STRIP.bits }, (_, bit) => ((number >> bit) & 1) * 0xff_ff_ff);
      for (const [index, foreground] of [...bits, ...COLOURS].entries()) {
        client.ChangeGC(pen, { foreground });
        client.PolyFillRectangle(pixmap, pen, [index * STRIP.cell, 0, STRIP.cell, STRIP.cell]);
      }
      client.ChangeWindowAttributes(window, { backgroundPixmap: pixmap });
      client.MapWindow(window);
      client.RaiseWindow(window);
      client.ClearArea(window, 0, 0, 0, 0, 0);
      const shown = number;
      await client.sync();
      return shown;
    },
    /** Opens and closes a white window at once, and leaves its picture for a moment, as a compositor does. */
    async flash(title, at) {
      const [flashed, ghost] = [client.AllocID(), client.AllocID()];
      client.CreateWindow(flashed, root, at.x, at.y, 200, 200, 0, 0, 0, 0, { overrideRedirect: 1 });
      client.ChangeProperty(0, flashed, client.atoms.WM_NAME, client.atoms.STRING, 8, title);
      client.MapWindow(flashed);
      client.DestroyWindow(flashed);
      client.CreateGC(ghost, root, { foreground: 0xff_ff_ff });
      client.PolyFillRectangle(root, ghost, [at.x, at.y, 200, 200]);
      await client.sync();
      await sleep(100);
      client.ClearArea(root, at.x, at.y, 200, 200, 0);
      await client.sync();
    },
    close: () => client.terminate(),
  };
}

/** Runs in the card, and gives it `colourAt` and `readPattern`. Positions are on a monitor of the given width. */
export function installReader([{ x, y, cell, bits }, monitorWidth]) {
  const row = new OffscreenCanvas(monitorWidth, 1).getContext('2d', { willReadFrequently: true });
  const readRow = (top, surface = document.querySelector('.surface > *')) => {
    const width = surface?.videoWidth ?? surface?.width;
    if (!width) return undefined;
    row.drawImage(surface, 0, Math.round((top * width) / monitorWidth), width, 1, 0, 0, monitorWidth, 1);
    const { data } = row.getImageData(0, 0, monitorWidth, 1);
    return (left) => [...data.subarray(left * 4, left * 4 + 3)];
  };
  window.colourAt = (left, top) => readRow(top)?.(left);
  window.readPattern = (surface) => {
    const at = readRow(y + cell / 2, surface);
    if (!at) return undefined;
    const cells = Array.from({ length: bits + 3 }, (_, index) => at(x + (index + 0.5) * cell));
    const isPure = (colour, index) =>
      colour.every((part, which) => Math.abs(part - (which === index) * 255) < 32);
    if (!cells.slice(bits).every(isPure)) return undefined;
    return cells.slice(0, bits).reduce((sum, [red], bit) => sum + (red > 127) * 2 ** bit, 0);
  };
}
