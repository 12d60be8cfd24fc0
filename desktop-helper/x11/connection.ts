// The connection to the X server, with promises in place of callbacks.
import { existsSync } from 'node:fs';
import type { Client, Display, Extensions, Geometry, Reply } from 'x11';
import { DesktopError } from '../back-end.ts';
import type { Rect } from '../protocol.ts';

const WAYLAND =
  "Desktop control does not work on Wayland, where the owner's input cannot be watched. Log in to an X11 session.";
const PROPERTY_WORDS = 1024;
const ALREADY_GRABBED = 1;

export const unavailable = (message: string): DesktopError => new DesktopError('unavailable', message);

export function ask<T>(send: (reply: Reply<T>) => void): Promise<T> {
  return new Promise((resolve, reject) =>
    send((error, value) => {
      if (error) reject(error);
      else resolve(value);
      return true;
    }),
  );
}

export class Connection {
  readonly client: Client;
  readonly root: number;
  readonly keycodes: { first: number; count: number };
  readonly #unmapped: number;
  readonly #atoms = new Map<string, Promise<number>>();

  constructor(display: Display, root: number) {
    this.client = display.client;
    this.root = root;
    this.#unmapped = this.client.AllocID();
    this.client.CreateWindow(this.#unmapped, root, 0, 0, 1, 1, 0, 0, 0, 0, {});
    this.keycodes = { first: display.min_keycode, count: display.max_keycode - display.min_keycode + 1 };
  }

  extension<Name extends keyof Extensions>(name: Name): Promise<Extensions[Name]> {
    return ask<Extensions[Name]>((reply) => this.client.require(name, reply)).catch(() => {
      throw unavailable(`The X server lacks the ${name} extension, which desktop control needs.`);
    });
  }

  atom(name: string): Promise<number> {
    const atom = this.#atoms.get(name) ?? ask<number>((reply) => this.client.InternAtom(false, name, reply));
    this.#atoms.set(name, atom);
    return atom;
  }

  async geometry(id: number): Promise<Rect & { depth: number }> {
    const { xPos, yPos, width, height, borderWidth, depth } = await ask<Geometry>((reply) =>
      this.client.GetGeometry(id, reply),
    );
    return { x: xPos, y: yPos, width: width + 2 * borderWidth, height: height + 2 * borderWidth, depth };
  }

  /** A grab for an unmapped window always fails, so the focus is not disturbed, but another's grab is named first. */
  async keyboardGrabbed(): Promise<boolean> {
    return (
      (await ask<number>((reply) => this.client.GrabKeyboard(this.#unmapped, 0, 0, 1, 1, reply))) ===
      ALREADY_GRABBED
    );
  }

  /** Empty where the window does not have it. */
  async property(window: number, name: string): Promise<Buffer> {
    const atom = await this.atom(name);
    const get = (reply: Reply<{ data: Buffer }>): void =>
      this.client.GetProperty(0, window, atom, 0, 0, PROPERTY_WORDS, reply);
    return (await ask(get)).data;
  }

  async numbers(window: number, name: string): Promise<number[]> {
    const data = await this.property(window, name);
    return Array.from({ length: data.length >> 2 }, (_, at) => data.readUInt32LE(at * 4));
  }
}

export async function connect(): Promise<Connection> {
  const { DISPLAY: name, WAYLAND_DISPLAY, XDG_SESSION_TYPE } = process.env;
  if (WAYLAND_DISPLAY || XDG_SESSION_TYPE === 'wayland') throw unavailable(WAYLAND);
  if (!name) throw unavailable('There is no display. Start Homeport from within the desktop session.');
  const [, number, screen = '0'] = /^(?:unix)?:(\d+)(?:\.(\d+))?$/.exec(name) ?? [];
  // Without the socket, the library would try TCP.
  if (!number || !existsSync(`/tmp/.X11-unix/X${number}`)) {
    throw unavailable('DISPLAY names no display on this PC. Start Homeport from within the desktop session.');
  }
  const { default: x11 } = await import('x11').catch(() => {
    throw unavailable('The x11 library is missing. Install Homeport again with its optional packages.');
  });
  const display = await new Promise<Display>((resolve, reject) => {
    // The requests of one turn leave in one write.
    const options = { display: `:${number}`, bufferRequests: { flushOnReply: false } };
    // Later errors change nothing: they are of requests such as one to a window that has just closed.
    ask<Display>((reply) => x11.createClient(options, reply).on('error', reject)).then(resolve, reject);
  }).catch(() => {
    throw unavailable('The display refused the connection. Start Homeport from within the desktop session.');
  });
  // No reply will ever come, and there is nothing left to release.
  display.client.once('end', () => process.exit(1));
  const xwayland = await ask<{ present: number }>((reply) =>
    display.client.QueryExtension('XWAYLAND', reply),
  );
  if (xwayland.present) throw unavailable(WAYLAND);
  const shown = display.screen[Number(screen)];
  if (shown?.root_depth !== 24) throw unavailable('Desktop control needs a display with 24-bit colour.');
  return new Connection(display, shown.root);
}
