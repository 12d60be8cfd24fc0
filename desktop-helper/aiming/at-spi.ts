// What AT-SPI offers and the accessibility library does not: a browser's own hit test, and scrolling to a place.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Element } from '@crowecawcaw/xa11y';
import { askBus } from '../dbus.ts';
import type { Point } from '../protocol.ts';

const ON_SCREEN = 'uint32:0';
const NOTHING = '/org/a11y/atspi/null';
const DEEPEST = 60;
/** Chromium answers with a guess from bounds, and has the page's true answer for a later question. */
const PAGE_ANSWER_MS = 150;

const pathOf = ({ raw }: Element): string => String(raw.object_path);
const pathsIn = (answer: string): string[] => answer.match(/(?<=object path ")[^"]+/g) ?? [];
const place = ({ x, y }: Point): string[] => [`int32:${Math.round(x)}`, `int32:${Math.round(y)}`];

export class AtSpiPage {
  readonly #address: string;
  readonly #page: Element;

  /** Undefined on another system, and without dbus-send. */
  static async open(page: Element): Promise<AtSpiPage | undefined> {
    if (!page.raw.bus_name) return undefined;
    const answer = await askBus('--session', 'org.a11y.Bus', '/org/a11y/bus', 'org.a11y.Bus.GetAddress');
    const address = /string "(unix:[^"]+)"/.exec(answer)?.[1];
    return address ? new AtSpiPage(address, page) : undefined;
  }

  private constructor(address: string, page: Element) {
    this.#address = address;
    this.#page = page;
  }

  /** Whether a click at the point reaches the target, something in it, or its label. */
  async reaches(point: Point, target: Element, parent: Element): Promise<boolean> {
    await this.#deepestAt(point);
    await sleep(PAGE_ANSWER_MS);
    let path = await this.#deepestAt(point);
    if (target.role === 'static_text' && path === pathOf(parent)) return true;
    const wanted = [pathOf(target), ...(await this.#labels(target, parent))];
    for (let depth = 0; path && depth < DEEPEST && !wanted.includes(path); depth++) {
      const property = ['string:org.a11y.atspi.Accessible', 'string:Parent'];
      [path] = pathsIn(await this.#call(path, 'org.freedesktop.DBus.Properties.Get', ...property));
      if (path === pathOf(this.#page)) return false;
    }
    return path !== undefined && wanted.includes(path);
  }

  async scrollTo(target: Element, corner: Point): Promise<void> {
    await this.#call(pathOf(target), 'org.a11y.atspi.Component.ScrollToPoint', ON_SCREEN, ...place(corner));
  }

  /** A styled check box lies under its own label. */
  async #labels(target: Element, parent: Element): Promise<string[]> {
    const relations = await this.#call(pathOf(target), 'org.a11y.atspi.Accessible.GetRelationSet');
    const labelledBy = relations.split(/(?=uint32 )/).filter((part) => /^uint32 2\b/.test(part));
    return [...labelledBy.flatMap(pathsIn), ...(parent.raw.atspi_role === 'label' ? [pathOf(parent)] : [])];
  }

  /** Some programs answer with a child only, and must be asked again. */
  async #deepestAt(point: Point): Promise<string | undefined> {
    const method = 'org.a11y.atspi.Component.GetAccessibleAtPoint';
    let path = pathOf(this.#page);
    for (let depth = 0; depth < DEEPEST; depth++) {
      const [below] = pathsIn(await this.#call(path, method, ...place(point), ON_SCREEN));
      if (!below || below === NOTHING || below === path) return path;
      path = below;
    }
    return undefined;
  }

  #call(path: string, method: string, ...args: string[]): Promise<string> {
    return askBus(`--bus=${this.#address}`, String(this.#page.raw.bus_name), path, method, ...args);
  }
}
