// On a scaled X11 display, programs give bounds in larger pixels of their own. UI Automation never does.
import type { Element } from '@crowecawcaw/xa11y';
import type { Rect } from '../protocol.ts';
import { around, overlap } from '../rectangles.ts';

/** How many of the desktop's pixels make one of a window's controls', and one of its web pages'. */
export interface Scales {
  controls: number;
  pages: number;
}

export const isPage = ({ role }: Element): boolean => role === 'web_area';

export function times({ x, y, width, height }: Rect, scale: number): Rect {
  return { x: x * scale, y: y * scale, width: width * scale, height: height * scale };
}

/** The sign is content that fills the window once scaled. */
export async function windowScales(window: Element, bounds: Rect): Promise<Scales> {
  if (process.platform === 'win32') return { controls: 1, pages: 1 };
  const parts = (await window.children()).flatMap((child) => (child.visible && child.bounds) || []);
  const content = around(parts);
  const fills = (scale: number): boolean => {
    const scaled = times(content, scale);
    const inside = overlap(scaled, bounds);
    const fits = inside?.width === scaled.width && inside.height === scaled.height;
    return fits && scaled.width > 0.75 * bounds.width && scaled.height > 0.5 * bounds.height;
  };
  const scale = [2, 3, 4].find(fills) ?? 1;
  return { controls: scale, pages: scale };
}

/** Chromium scales its own controls but not its pages, so a page is larger than the control that holds it. */
export function pageScales({ bounds: page }: Element, { bounds: holder }: Element): Scales | undefined {
  if (!page || !holder) return undefined;
  const [across, down] = [page.width / holder.width, page.height / holder.height];
  return across > 1.05 && Math.abs(across - down) < 0.02 ? { controls: across, pages: 1 } : undefined;
}
