import { DesktopError, type SystemWindow } from '../back-end.ts';
import type { Point, Rect } from '../protocol.ts';
import { processIdOf, programOf, type Program } from './processes.ts';
import { readRect, textFrom, type Win32 } from './win32.ts';

const GA_ROOT = 2;
const GW_OWNER = 4;
const [GWL_STYLE, GWL_EXSTYLE] = [-16, -20];
const WS_CAPTION = 0xc00000;
const WS_EX_TOOLWINDOW = 0x80;
/** Topmost, transparent or layered: how overlays are made. */
const OVERLAY_STYLES = 0x8 | 0x20 | 0x80000;
/** Covers a rounded corner at twice the usual scale. */
const CORNER = 8;
const DWMWA_EXTENDED_FRAME_BOUNDS = 9;
const DWMWA_CLOAKED = 14;
const SPI_GETMOUSEWHEELROUTING = 0x201c;
const WHEEL_UNDER_POINTER = 2;
/** The id of the Run dialog's command box. Its title depends on the language, and its program is Explorer. */
const RUN_BOX = 12298;
/** Menus and drop-down lists, which have no owner. */
const POPUP_CLASSES = ['#32768', 'ComboLBox', 'Auto-Suggest Dropdown'];
/** The credential prompt, which any program can host. */
const CREDENTIAL_CLASS = 'Credential Dialog Xaml Host';
const APP_CLASS = 'Windows.UI.Core.CoreWindow';
/** Explorer's switchers and live previews, and the layer behind Peek, which shows even a minimised window. */
const SHELL_CLASSES = [
  APP_CLASS,
  'LivePreview',
  'MultitaskingViewFrame',
  'TaskListThumbnailWnd',
  'TaskSwitcherWnd',
  'XamlExplorerHostIslandWindow',
];

/**
 * EnumWindows leaves out the shell's own layers, such as Start. FindWindowEx reaches them, but can
 * lose its place when windows move. So it only adds to the list, at the top.
 */
function topLevelWindows(win: Win32): { stacked: number[]; others: number[] } {
  const found = new Set<number>();
  let window = win.FindWindowExW(0, 0, null, null);
  for (; window && !found.has(window); window = win.FindWindowExW(0, window, null, null)) found.add(window);
  const stacked = win.collect((each) => win.EnumWindows(each, 0));
  if (!stacked) throw new DesktopError('refused', 'Windows would not list its windows. Try again.');
  for (const each of stacked) found.delete(each);
  return { stacked, others: [...found] };
}

function onShow(win: Win32, window: number): boolean {
  if (!win.IsWindowVisible(window) || win.IsIconic(window)) return false;
  // A window on another virtual desktop, or of a suspended app, is visible but cloaked.
  const cloaked = Buffer.alloc(4);
  return win.DwmGetWindowAttribute(window, DWMWA_CLOAKED, cloaked, 4) !== 0 || cloaked.readUInt32LE() === 0;
}

function boundsOf(win: Win32, window: number): Rect {
  const rect = Buffer.alloc(16);
  // GetWindowRect counts the invisible margin for resizing too.
  if (win.DwmGetWindowAttribute(window, DWMWA_EXTENDED_FRAME_BOUNDS, rect, 16) !== 0)
    win.GetWindowRect(window, rect);
  return readRect(rect);
}

/** Only an ordinary window with a title bar is trusted to hide what is behind it. */
function solidPart(win: Win32, window: number, { x, y, width, height }: Rect): Rect | undefined {
  // A window can ask to be left out of captures, which then show what it covers.
  const affinity = Buffer.alloc(4);
  const ordinary =
    (win.GetWindowLongW(window, GWL_STYLE) & WS_CAPTION) === WS_CAPTION &&
    (win.GetWindowLongW(window, GWL_EXSTYLE) & OVERLAY_STYLES) === 0 &&
    win.GetWindowRgnBox(window, Buffer.alloc(16)) === 0 &&
    win.GetWindowDisplayAffinity(window, affinity) !== 0 &&
    affinity.readUInt32LE() === 0;
  if (!ordinary || Math.min(width, height) <= 2 * CORNER) return undefined;
  return { x: x + CORNER, y: y + CORNER, width: width - 2 * CORNER, height: height - 2 * CORNER };
}

export function listWindows(win: Win32): SystemWindow[] {
  const known = new Map<number, Program>();
  const program = (pid: number): Program => {
    const found = known.get(pid) ?? programOf(win, pid);
    known.set(pid, found);
    return found;
  };
  const foreground = win.GetForegroundWindow();
  const { stacked, others } = topLevelWindows(win);
  const shown = [...others, ...stacked].filter((id) => onShow(win, id));
  // Whatever gets the keys must be judged, even if it is hidden.
  const unseen = foreground && !shown.includes(foreground) ? [foreground] : [];

  return [...unseen, ...shown].flatMap((id) => {
    const pid = processIdOf(win, id);
    const bounds = boundsOf(win, id);
    const active = id === foreground;
    if (pid === 0 || pid === process.pid || (!active && (bounds.width <= 0 || bounds.height <= 0))) return [];
    const title = textFrom((out, units) => win.GetWindowTextW(id, out, units));
    const className = textFrom((out, units) => win.GetClassNameW(id, out, units));
    const { name, elevated } = program(pid);
    // A Store app's frame belongs to a host, and only the inside to the app.
    const inside = win.FindWindowExW(id, 0, APP_CLASS, null);
    const programs = [inside ? program(processIdOf(win, inside)).name : '', name, className].filter(Boolean);
    const minor = title === '' || (win.GetWindowLongW(id, GWL_EXSTYLE) & WS_EX_TOOLWINDOW) !== 0;
    const shell = name.toLowerCase() === 'explorer' && SHELL_CLASSES.includes(className);
    const popup =
      !active &&
      !shell &&
      (POPUP_CLASSES.includes(className) || (minor && win.GetWindow(id, GW_OWNER) !== 0));
    const solid = unseen.includes(id) || others.includes(id) ? undefined : solidPart(win, id, bounds);
    const sensitive =
      name === '' ||
      className === CREDENTIAL_CLASS ||
      (className === '#32770' && win.GetDlgItem(id, RUN_BOX) !== 0);
    return [{ id, title, programs, pid, bounds, active, popup, solid, sensitive, shell, elevated }];
  });
}

export function windowAt(win: Win32, { x, y }: Point): number | undefined {
  const window = win.WindowFromPoint((BigInt(y) << 32n) | BigInt(x >>> 0));
  return (window && win.GetAncestor(window, GA_ROOT)) || undefined;
}

/** With "Scroll inactive windows" off, the wheel turns in the window that has the focus, which may be protected. */
export function wheelReaches(win: Win32, point: Point): boolean {
  const routing = Buffer.alloc(4);
  win.SystemParametersInfoW(SPI_GETMOUSEWHEELROUTING, 0, routing, 0);
  return routing.readUInt32LE() === WHEEL_UNDER_POINTER || windowAt(win, point) === win.GetForegroundWindow();
}

/** While one has the focus, Windows drops our input and hides the owner's from the hooks. */
export function elevatedObstacle(win: Win32): string | undefined {
  const window = win.GetForegroundWindow();
  const pid = processIdOf(win, window);
  // A window that closed in the meantime is no obstacle.
  return pid !== 0 && programOf(win, pid).elevated && processIdOf(win, window) === pid
    ? 'An elevated window (run as administrator) has the focus, and Windows keeps other programs out of it. The owner must close or leave it.'
    : undefined;
}
