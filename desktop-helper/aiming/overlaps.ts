// Where an element shows, by bounds alone. They have no stacking order, so whatever shares a place may be on top.
import type { Element } from '@crowecawcaw/xa11y';
import type { Rect } from '../protocol.ts';
import { overlap, without } from '../rectangles.ts';
import { isPage } from './scale.ts';

// oxfmt-ignore
const CONTROLS = new Set([
  'button', 'check_box', 'combo_box', 'link', 'menu_item', 'radio_button', 'slider', 'spin_button', 'switch',
  'tab', 'text_area', 'text_field',
]);
const CONTENT = new Set(['static_text', 'image']);

const identity = ({ stableId, role, name, bounds }: Element): string =>
  JSON.stringify([stableId, role, name, bounds]);
const scrolls = (element: Element): boolean => isPage(element) || element.raw.atspi_role === 'scroll pane';

/** Visits what is below `parent` with the part of each that no scrolling pane cuts off, until `visit` says no. */
async function walk(
  parent: Element,
  pane: Rect | undefined,
  deadline: number,
  visit: (element: Element, shown: Rect | undefined) => boolean,
): Promise<void> {
  if (performance.now() > deadline) throw new Error('The window is too large to search.');
  for (const element of await parent.children().catch(() => [])) {
    if (!element.visible) continue;
    const shown = element.bounds && pane ? overlap(element.bounds, pane) : undefined;
    // No branch is skipped for its bounds: a fixed header lies outside its parent's.
    if (visit(element, shown)) await walk(element, scrolls(element) ? shown : pane, deadline, visit);
  }
}

/** The bounds of the controls inside an element. A click there would be theirs. */
export async function controlsIn(target: Element, within: Rect, deadline: number): Promise<Rect[]> {
  const found: Rect[] = [];
  await walk(target, within, deadline, ({ role }, shown) => {
    if (shown && CONTROLS.has(role)) found.push(shown);
    return !CONTROLS.has(role);
  });
  return found;
}

export const outside = (parts: Rect[], covers: Rect[]): Rect[] =>
  covers.reduce((left, cover) => left.flatMap((part) => without(part, cover)), parts);

/** The parts of the last of `lineage` that are in view, and that nothing else in the first shares. */
export async function unsharedParts(lineage: Element[], within: Rect, deadline: number): Promise<Rect[]> {
  const [window, target] = [lineage[0], lineage.at(-1)];
  if (!window || !target) return [];
  const isAround = ({ stableId, role, name }: Element): boolean =>
    lineage.some((each) => each.stableId === stableId && each.role === role && each.name === name);
  // A page often has text or a picture behind a control.
  const isInPage = lineage.some(isPage);
  const [parts, covers]: [Rect[], Rect[]] = [[], []];
  await walk(window, within, deadline, (element, shown) => {
    const isTarget = identity(element) === identity(target);
    const counts = CONTROLS.has(element.role) || (!isInPage && CONTENT.has(element.role));
    if (shown && isTarget) parts.push(shown);
    else if (shown && counts && !isAround(element)) covers.push(shown);
    return !isTarget;
  });
  return outside(parts, covers);
}
