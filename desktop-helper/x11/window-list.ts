// The windows on show, from the server's own tree, since the window manager's list lags and omits popups.
import { readFileSync } from 'node:fs';
import type { Extensions } from 'x11';
import type { SystemWindow } from '../back-end.ts';
import type { Point, Rect } from '../protocol.ts';
import { overlap } from '../rectangles.ts';
import { ask, type Connection } from './connection.ts';
import { isLocker } from './screen-lock.ts';
import { withShell, type X11Window } from './shell.ts';
import { solidPart } from './solid-part.ts';

const VIEWABLE = 2;
const INPUT_OUTPUT = 1;
const POINTER_ROOT = 1;
const BY_PID = 2;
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
    const [{ children }, focus, { width, height }, [manager]] = await Promise.all([
      this.#tree(root),
      this.#focus(),
      this.#x.geometry(root),
      this.#x.numbers(root, '_NET_SUPPORTING_WM_CHECK'),
    ]);
    const screen = { x: 0, y: 0, width, height };
    for (const frame of this.#clients.keys()) if (!children.includes(frame)) this.#clients.delete(frame);
    const tops = children.filter((id) => !leftOut.includes(id)).toReversed();
    const [focused, managerPid, ...found] = await Promise.all([
      this.#topOf(focus, children),
      manager && this.#pidOf(manager).catch(() => undefined),
      ...tops.map((id) => this.#describe(id, screen).catch(ifGone)),
    ]);
    const windows = found.flatMap((window) => (window ? { ...window, active: window.id === focused } : []));
    return withShell(this.#x, windows, managerPid, screen);
  }

  async at({ x, y }: Point): Promise<number | undefined> {
    const { client, root } = this.#x;
    const { child } = await ask<{ child: number }>((reply) =>
      client.TranslateCoordinates(root, root, x, y, reply),
    );
    return child || undefined;
  }

  async #pidOf(client: number): Promise<number | undefined> {
    const owners = await ask<{ value: number[] }[]>((reply) =>
      this.#res.QueryClientIds([{ client, mask: BY_PID }], reply),
    );
    return owners[0]?.value[0];
  }

  async focusedClient(): Promise<number | undefined> {
    const top = await this.#topOf(await this.#focus());
    return top && this.#clientOf(top).catch(ifGone);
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
      const marks = await Promise.all(level.map((id) => this.#isClient(id, depth > 0).catch(ifGone)));
      const client = level[marks.lastIndexOf(true)];
      if (client) return this.#clients.set(top, client).get(top);
      const trees = await Promise.all(level.map((id) => this.#tree(id).catch(ifGone)));
      level = trees.flatMap((tree) => tree?.children ?? []);
    }
    return undefined;
  }

  /** WM_STATE marks a managed window, but may be set only after its frame is shown. Some have no WM_CLASS. */
  async #isClient(id: number, isFramed: boolean): Promise<boolean> {
    const names = isFramed ? ['WM_STATE', 'WM_CLASS'] : ['WM_STATE'];
    return (await Promise.all(names.map((name) => this.#x.property(id, name)))).some(
      ({ length }) => length > 0,
    );
  }

  async #describe(id: number, screen: Rect): Promise<Omit<X11Window, 'active'> | undefined> {
    const examine = (): Promise<[Rect & { depth: number }, number | undefined]> =>
      Promise.all([this.#x.geometry(id), this.#clientOf(id)]);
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
    const [names, title, oldTitle, types, pid, solid] = await Promise.all([
      this.#x.property(client, 'WM_CLASS'),
      this.#x.property(client, '_NET_WM_NAME'),
      this.#x.property(client, 'WM_NAME'),
      this.#x.numbers(client, '_NET_WM_WINDOW_TYPE'),
      this.#pidOf(client),
      solidPart(this.#x, this.#shape, id, client, { ...bounds, depth }),
    ]);
    const programs = [...names.toString().split('\0').toReversed(), processName(pid)].filter(Boolean);
    return {
      id,
      title: title.length > 0 ? title.toString() : oldTitle.toString('latin1'),
      programs,
      sensitive: isLocker(programs),
      managed: !!managed,
      types,
      pid,
      bounds,
      solid,
      popup: !managed && !!overrideRedirect,
    };
  }
}
