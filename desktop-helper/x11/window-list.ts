// The windows on show, from the server's own tree, since the window manager's list lags and omits popups.
import { readFileSync } from 'node:fs';
import type { Extensions, Geometry } from 'x11';
import type { SystemWindow } from '../back-end.ts';
import type { Rect } from '../protocol.ts';
import { overlap } from '../rectangles.ts';
import { ask, type Connection } from './connection.ts';
import { isLocker } from './screen-lock.ts';

const VIEWABLE = 2;
const INPUT_OUTPUT = 1;
const POINTER_ROOT = 1;
const BY_PID = 2;
const WITH_ALPHA = 32;
const OPAQUE = 0xffff_ffff;
const FRAME_DEPTH = 3;
/** BadWindow and BadDrawable. */
const GONE: unknown[] = [3, 9];

function ifGone(error: unknown): undefined {
  if (error instanceof Error && 'error' in error && GONE.includes(error.error)) return undefined;
  throw error;
}

function processName(pid: number | undefined): string {
  try {
    return readFileSync(`/proc/${pid}/comm`, 'utf8').trim();
  } catch {
    return '';
  }
}

export class WindowList {
  readonly #x: Connection;
  readonly #shape: Extensions['shape'];
  readonly #res: Extensions['res'];
  /** The program's own window inside each frame. A frame has dozens of parts to search. */
  readonly #clients = new Map<number, number>();

  constructor(x: Connection, shape: Extensions['shape'], res: Extensions['res']) {
    this.#x = x;
    this.#shape = shape;
    this.#res = res;
  }

  async list(leftOut: number[]): Promise<SystemWindow[]> {
    const { root } = this.#x;
    const [{ children }, focus, screen] = await Promise.all([
      this.#tree(root),
      this.#focus(),
      this.geometry(root),
    ]);
    for (const frame of this.#clients.keys()) if (!children.includes(frame)) this.#clients.delete(frame);
    const tops = children.filter((id) => !leftOut.includes(id)).toReversed();
    const [focused, ...windows] = await Promise.all([
      this.#topOf(focus, children),
      ...tops.map((id) => this.#describe(id, screen).catch(ifGone)),
    ]);
    return windows.flatMap((window) => (window ? { ...window, active: window.id === focused } : []));
  }

  async focusedClient(): Promise<number | undefined> {
    const top = await this.#topOf(await this.#focus());
    return top && this.#clientOf(top).catch(ifGone);
  }

  async geometry(id: number): Promise<Rect & { depth: number }> {
    const { xPos, yPos, width, height, borderWidth, depth } = await ask<Geometry>((reply) =>
      this.#x.client.GetGeometry(id, reply),
    );
    return { x: xPos, y: yPos, width: width + 2 * borderWidth, height: height + 2 * borderWidth, depth };
  }

  #tree(id: number): Promise<{ parent: number; children: number[] }> {
    return ask((reply) => this.#x.client.QueryTree(id, reply));
  }

  #attributes(id: number): Promise<{ mapState: number; klass: number; overrideRedirect: number }> {
    return ask((reply) => this.#x.client.GetWindowAttributes(id, reply));
  }

  /** Knowing some `tops` saves a round trip. */
  async #topOf(id: number, tops: number[] = []): Promise<number | undefined> {
    if (tops.includes(id)) return id;
    const parent = id && (await this.#tree(id).catch(ifGone))?.parent;
    if (!parent) return undefined;
    return parent === this.#x.root ? id : this.#topOf(parent, tops);
  }

  async #focus(): Promise<number> {
    const { client, root } = this.#x;
    const { focus } = await ask<{ focus: number }>((reply) => client.GetInputFocus(reply));
    if (focus !== POINTER_ROOT && focus !== root) return focus;
    return (await ask<{ child: number }>((reply) => client.QueryPointer(root, reply))).child;
  }

  async #clientOf(top: number): Promise<number | undefined> {
    const known = this.#clients.get(top);
    if (known) {
      const [itsTop, attributes] = await Promise.all([
        this.#topOf(known, [top]),
        this.#attributes(known).catch(ifGone),
      ]);
      if (itsTop === top && attributes?.mapState === VIEWABLE) return known;
    }
    let level = [top];
    for (let depth = 0; depth < FRAME_DEPTH && level.length > 0; depth++) {
      // WM_STATE marks a managed window, but may be set only after the frame is shown.
      const marks = level.map((id) => this.#x.property(id, depth ? 'WM_CLASS' : 'WM_STATE').catch(ifGone));
      const client = level[(await Promise.all(marks)).findLastIndex((mark) => mark?.length)];
      if (client) return this.#clients.set(top, client).get(top);
      const trees = await Promise.all(level.map((id) => this.#tree(id).catch(ifGone)));
      level = trees.flatMap((tree) => tree?.children ?? []);
    }
    return undefined;
  }

  async #describe(id: number, screen: Rect): Promise<Omit<SystemWindow, 'active'> | undefined> {
    const examine = (): Promise<[Rect & { depth: number }, number | undefined]> =>
      Promise.all([this.geometry(id), this.#clientOf(id)]);
    // Most of the root's children are never shown, so only one that was is examined in the same round trip.
    const [{ mapState, klass, overrideRedirect }, early] = await Promise.all([
      this.#attributes(id),
      this.#clients.has(id) ? examine() : undefined,
    ]);
    if (mapState !== VIEWABLE || klass !== INPUT_OUTPUT) {
      this.#clients.delete(id);
      return undefined;
    }
    const [{ depth, ...bounds }, managed] = early ?? (await examine());
    if (!overlap(bounds, screen)) return undefined;
    const client = managed ?? id;
    const [names, title, oldTitle, owners, solid] = await Promise.all([
      this.#x.property(client, 'WM_CLASS'),
      this.#x.property(client, '_NET_WM_NAME'),
      this.#x.property(client, 'WM_NAME'),
      ask<{ value: number[] }[]>((reply) => this.#res.QueryClientIds([{ client, mask: BY_PID }], reply)),
      this.#solidPart(id, client, depth === WITH_ALPHA ? undefined : bounds),
    ]);
    const pid = owners[0]?.value[0];
    const programs = [...names.toString().split('\0').toReversed(), processName(pid)].filter(Boolean);
    return {
      id,
      title: title.length > 0 ? title.toString() : oldTitle.toString('latin1'),
      programs,
      // The window manager's own menus name every window, and start programs.
      sensitive: isLocker(programs) || (!managed && !overrideRedirect && (await this.#isMenu(id))),
      pid,
      bounds,
      solid,
      popup: !managed && !!overrideRedirect,
    };
  }

  async #isMenu(id: number): Promise<boolean> {
    const types = await this.#x.numbers(id, '_NET_WM_WINDOW_TYPE');
    return types.includes(await this.#x.atom('_NET_WM_WINDOW_TYPE_POPUP_MENU'));
  }

  /** `frame` is given if the frame itself has no alpha channel. */
  async #solidPart(top: number, client: number, frame: Rect | undefined): Promise<Rect | undefined> {
    const x = this.#x;
    const isShaped = async (id: number): Promise<boolean> =>
      (await ask<{ boundingShaped: boolean }>((reply) => this.#shape.QueryExtents(id, reply))).boundingShaped;
    const [{ width, height, depth }, { destX, destY }, region, shapedFrame, shaped, ...opacities] =
      await Promise.all([
        this.geometry(client),
        ask<{ destX: number; destY: number }>((reply) =>
          x.client.TranslateCoordinates(client, x.root, 0, 0, reply),
        ),
        x.numbers(client, '_NET_WM_OPAQUE_REGION'),
        isShaped(top),
        isShaped(client),
        x.numbers(top, '_NET_WM_WINDOW_OPACITY'),
        x.numbers(client, '_NET_WM_WINDOW_OPACITY'),
      ]);
    if (shaped || opacities.flat().some((opacity) => opacity !== OPAQUE)) return undefined;
    const inside = { x: destX, y: destY, width, height };
    if (depth !== WITH_ALPHA) return frame && !shapedFrame ? frame : inside;
    const parts = Array.from({ length: region.length >> 2 }, (_, at) => {
      const [left = 0, upper = 0, wide = 0, high = 0] = region.slice(at * 4);
      return { x: destX + left, y: destY + upper, width: wide, height: high };
    });
    const [largest] = parts.toSorted((a, b) => b.width * b.height - a.width * a.height);
    return largest && overlap(largest, inside);
  }
}
