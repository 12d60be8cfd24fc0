// Finds a point at which a click reaches an element, and scrolls for one if it must.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Element } from '@crowecawcaw/xa11y';
import type { Point, Rect } from '../protocol.ts';
import { centre, contains, overlap, without } from '../rectangles.ts';
import { AtSpiPage } from './at-spi.ts';
import { controlsIn, outside, unsharedParts } from './overlaps.ts';
import { isPage } from './scale.ts';

/** In the program's own pixels. */
export interface View {
  within: Rect;
  /** The program's open menus and lists. */
  popups: Rect[];
  mayScroll: boolean;
}
export type Aim = { point: Point; inPopup: boolean } | 'gone' | 'covered' | 'out-of-view';

const ITEMS = new Set(['menu_item', 'list_item']);
const SEARCH_MS = 6000;
const INSET = 6;
const LOOK_MS = 60;
/** Chromium can take half a second and more to report new bounds. */
const [START_MS, REST_MS] = [1200, 600];

const area = ({ width, height }: Rect): number => width * height;

/** An element is a snapshot, and may have moved or gone since. */
async function refreshed({ stableId, role, name }: Element, parent: Element): Promise<Element | undefined> {
  const same = (await parent.children()).filter(
    (each) => each.stableId === stableId && each.role === role && each.name === name,
  );
  return same.length === 1 && same[0]?.visible ? same[0] : undefined;
}

/** Best first: the middle, then that of the largest part, then its corners, for a link that wraps. */
function candidates(whole: Rect, parts: Rect[]): Point[] {
  const [largest] = parts.toSorted((a, b) => area(b) - area(a));
  if (!largest) return [];
  const { x, y, width, height } = largest;
  const [across, down] = [Math.min(INSET, width >> 1), Math.min(INSET, height >> 1)];
  const corners = [y + down, y + height - 1 - down].flatMap((row) =>
    [x + width - 1 - across, x + across].map((column) => ({ x: column, y: row })),
  );
  return [centre(parts.some((part) => contains(part, centre(whole))) ? whole : largest), ...corners];
}

class Search {
  readonly #around: Element[];
  readonly #parent: Element;
  readonly #view: View;
  readonly #page: AtSpiPage | undefined;
  readonly #deadline = performance.now() + SEARCH_MS;

  constructor(around: Element[], parent: Element, view: View, page: AtSpiPage | undefined) {
    this.#around = around;
    this.#parent = parent;
    this.#view = view;
    this.#page = page;
  }

  async look(target: Element): Promise<Aim> {
    const { within, popups } = this.#view;
    const { bounds, role } = target;
    const isItem = ITEMS.has(role) || this.#parent.role === 'menu';
    if (bounds && isItem && popups.some((popup) => without(bounds, popup).length === 0))
      return { point: centre(bounds), inPopup: true };
    const shown = bounds && overlap(bounds, within);
    if (!shown) return 'out-of-view';
    const parts = this.#page
      ? [shown]
      : await unsharedParts([...this.#around, target], within, this.#deadline);
    // A row's own delete button is avoided. A combo box has nothing but its parts.
    const own = outside(parts, await controlsIn(target, within, this.#deadline));
    for (const point of candidates(shown, own.length > 0 ? own : parts)) {
      if (performance.now() > this.#deadline) break;
      if ((await this.#page?.reaches(point, target, this.#parent)) ?? true) return { point, inPopup: false };
    }
    return 'covered';
  }

  /** The element once it has come to rest, if it moved. */
  async afterScrolling(target: Element): Promise<Element | undefined> {
    let last = { place: JSON.stringify(target.bounds), until: performance.now() + START_MS, hasMoved: false };
    while (performance.now() < this.#deadline) {
      await sleep(LOOK_MS);
      const now = await refreshed(target, this.#parent);
      const place = JSON.stringify(now?.bounds);
      if (place !== last.place) last = { place, until: performance.now() + REST_MS, hasMoved: true };
      else if (performance.now() > last.until) return last.hasMoved ? now : undefined;
    }
    return undefined;
  }
}

/** `around` leads from the window down to the element's parent. */
export async function aim(element: Element, around: Element[], view: View): Promise<Aim> {
  const parent = around.at(-1);
  let target = parent && (await refreshed(element, parent));
  if (!parent || !target) return 'gone';
  // Only a browser's hit test knows what is on top. That of GTK takes the first child whose bounds fit.
  const document = [...around, target].find(isPage);
  const page = document && (await AtSpiPage.open(document));
  const search = new Search(around, parent, view, page);
  const scrollings = [(now: Element): Promise<void> => now.scrollIntoView()];
  // To a browser, what lies under a fixed header is in view already.
  if (page) scrollings.push((now) => page.scrollTo(now, { ...centre(view.within), x: now.bounds?.x ?? 0 }));

  let found = await search.look(target);
  for (const scroll of view.mayScroll ? scrollings : []) {
    if (typeof found === 'object') break;
    const isScrolling: boolean = await scroll(target).then(
      () => true,
      () => false,
    );
    const moved: Element | undefined = isScrolling ? await search.afterScrolling(target) : undefined;
    if (moved) found = await search.look((target = moved));
  }
  return found;
}
