// Walks a window's accessibility tree, in a process of its own because a frozen program hangs the call.
import type { Element } from '@crowecawcaw/xa11y';
import { type Aim, aim, type View } from './aiming/aim.ts';
import { isPage, pageScales, type Scales, times, windowScales } from './aiming/scale.ts';
import { tellParent } from './processes.ts';
import type { Rect } from './protocol.ts';

export type Question =
  | { read: { pid: number; title: string; bounds: Rect }; firstId: number }
  | { locate: string; view: View };
/** Lines come one by one, so that a deadline loses only the rest. */
export type Answer = { line: string } | { done: true; complete?: boolean; aim?: Aim; problem?: string };

const MOST_LINES = 1500;
/** A long walk ends by itself before it is killed, so that the ids that it gave still work. */
const WALK_MS = 5000;
const LONGEST_TEXT = 1000;
const NO_TREE =
  'That window offers no accessibility tree. Use a screenshot. Chromium and Electron need --force-renderer-accessibility.';
const NO_LIBRARY =
  'Reading the screen needs the xa11y library. Use a screenshot, or install Homeport again with its optional packages.';
const LAYOUT = new Set([
  'group',
  'unknown',
  'separator',
  'static_text',
  'image',
  'scroll_bar',
  'split_group',
]);

interface Found {
  element: Element;
  /** From the window down to its parent. */
  lineage: Element[];
}

const isPassword = ({ raw }: Element): boolean =>
  Object.entries(raw).some(([key, value]) =>
    /role/.test(key) ? /password/i.test(String(value)) : /password/.test(key) && value === true,
  );

/** On Windows the library does not say which fields are for passwords, so the text of none is given. */
const mayBePassword = ({ role }: Element): boolean =>
  process.platform === 'win32' && role.startsWith('text_');

/** Cut between words: half a secret would no longer be recognised and redacted. */
function tidy(text: string | null): string {
  const line = (text ?? '')
    .slice(0, 4 * LONGEST_TEXT)
    .replaceAll(/[\s\ufffc]+/g, ' ')
    .trim();
  const isWhole = line.length <= LONGEST_TEXT && (text ?? '').length <= 4 * LONGEST_TEXT;
  return isWhole ? line : `${line.slice(0, Math.max(0, line.lastIndexOf(' ', LONGEST_TEXT)))}…`;
}

function describe(element: Element, said: string): string | undefined {
  const { role, checked, expanded } = element;
  const name = tidy(element.name);
  const secret = isPassword(element);
  const value = secret || mayBePassword(element) ? '' : tidy(element.value);
  if (LAYOUT.has(role) && !secret && !element.editable && ['', said].includes(name || value))
    return undefined;
  const notes = [
    secret && 'password',
    mayBePassword(element) && 'text withheld',
    checked === 'on' && 'checked',
    checked === 'mixed' && 'mixed',
    expanded && 'expanded',
    element.selected && 'selected',
    element.focused && 'focused',
    !element.enabled && 'disabled',
  ].filter(Boolean);
  const parts = [
    role,
    name && `"${name}"`,
    value && value !== name && `= "${value}"`,
    notes.length > 0 && `(${notes.join(', ')})`,
  ];
  return parts.filter(Boolean).join(' ');
}

/** The title must agree, or another window of the program, perhaps a protected one, might be read. */
async function findWindow(pid: number, title: string): Promise<Element | undefined> {
  const { App } = await import('@crowecawcaw/xa11y');
  const windows = await (await App.byPid(pid, { timeout: 1000 })).children();
  const exact = windows.filter(({ name }) => (name ?? '') === title);
  // Chromium adds the profile's name.
  const named =
    exact.length > 0 ? exact : windows.filter(({ name }) => title && name?.startsWith(`${title} - `));
  if (named.length > 1) return named.find(({ active }) => active);
  return named[0] ?? (windows.length === 1 && !windows[0]?.name ? windows[0] : undefined);
}

export function serveReader(): void {
  const found = new Map<string, Found>();
  let scales: Scales = { controls: 1, pages: 1 };
  let deadline = 0;

  async function walk(lineage: Element[], depth: number, said: string, firstId: number): Promise<boolean> {
    const parent = lineage.at(-1);
    if (!parent) return true;
    for (const element of await parent.children().catch(() => [])) {
      if (!element.visible) continue;
      if (isPage(element) && !lineage.some(isPage)) scales = pageScales(element, parent) ?? scales;
      if (found.size >= MOST_LINES || performance.now() > deadline) return false;
      const line = describe(element, said);
      if (line) {
        const id = `e${firstId + found.size}`;
        found.set(id, { element, lineage });
        tellParent({ line: `${' '.repeat(depth)}${id} ${line}` });
      }
      if (isPassword(element) || mayBePassword(element)) continue;
      const saidHere = line ? tidy(element.name) || tidy(element.value) : said;
      if (!(await walk([...lineage, element], line ? depth + 1 : depth, saidHere, firstId))) return false;
    }
    return true;
  }

  async function locate({ element, lineage }: Found, { within, popups, mayScroll }: View): Promise<Aim> {
    const scale = [...lineage, element].some(isPage) ? scales.pages : scales.controls;
    const unscaled = (area: Rect): Rect => times(area, 1 / scale);
    const aimed = await aim(element, lineage, {
      within: unscaled(within),
      popups: popups.map(unscaled),
      mayScroll,
    });
    if (typeof aimed === 'string') return aimed;
    return {
      ...aimed,
      point: { x: Math.round(aimed.point.x * scale), y: Math.round(aimed.point.y * scale) },
    };
  }

  async function answer(question: Question): Promise<Answer> {
    if ('locate' in question) {
      const known = found.get(question.locate);
      return { done: true, aim: known && (await locate(known, question.view)) };
    }
    if (!(await import('@crowecawcaw/xa11y').catch(() => undefined)))
      return { done: true, problem: NO_LIBRARY };
    found.clear();
    deadline = performance.now() + WALK_MS;
    const { pid, title, bounds } = question.read;
    const window = await findWindow(pid, title);
    if (!window) return { done: true, problem: NO_TREE };
    scales = await windowScales(window, bounds);
    return { done: true, complete: await walk([window], 0, '', question.firstId) };
  }

  // A thread that waits on a frozen program would hold up an ordinary exit.
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  process.on('message', (question: Question) => {
    answer(question).then(tellParent, () => tellParent({ done: true, problem: NO_TREE }));
  });
}
