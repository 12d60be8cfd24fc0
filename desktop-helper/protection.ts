// Which windows get no input and are never shown.
import type { SystemWindow } from './back-end.ts';
import type { Rect } from './protocol.ts';
import { without } from './rectangles.ts';

export interface JudgedWindow extends SystemWindow {
  protected: boolean;
}

const TITLE = 'title:';

function matcher(rule: string): (window: SystemWindow) => boolean {
  if (rule.startsWith(TITLE)) {
    const part = rule.slice(TITLE.length).trim();
    return ({ title }) => title.toLowerCase().includes(part);
  }
  const pieces = rule.replace(/\.exe$/, '').split(/\*+/);
  const pattern = new RegExp(`^${pieces.map((piece) => piece.replaceAll(/\W/g, '\\$&')).join('.*')}$`, 'is');
  return ({ programs }) => programs.some((name) => pattern.test(name));
}

export function protectionBy(rules: string[]): (windows: SystemWindow[]) => JudgedWindow[] {
  const matchers = rules.map((rule) => matcher(rule.trim().toLowerCase()));
  return (windows) => {
    const listed = windows.filter(
      (window) => window.sensitive || window.shell || matchers.some((matches) => matches(window)),
    );
    const isMenuOfListed = ({ popup, pid }: SystemWindow): boolean =>
      popup && pid !== undefined && listed.some((window) => window.pid === pid && !window.shell);
    return windows.map((window) => ({
      ...window,
      protected: listed.includes(window) || isMenuOfListed(window),
    }));
  };
}

/** Where a protected window may show, given windows from the top down. */
export function hiddenAreas(windows: JudgedWindow[]): Rect[] {
  let hidden: Rect[] = [];
  for (const { protected: isProtected, bounds, solid } of windows.toReversed()) {
    if (isProtected) hidden.push(bounds);
    else if (solid) hidden = hidden.flatMap((area) => without(area, solid));
  }
  return hidden;
}
