// What the window manager and the panels draw themselves. It can show any window, or ask for a password.
import type { SystemWindow } from '../back-end.ts';
import type { Rect } from '../protocol.ts';
import type { Connection } from './connection.ts';

/** They draw a panel's previews from a process of their own. */
const PANEL_PLUGINS = /^(?:wnck-applet|panel-\d+-|dockbarx|dock_applet)/i;
const MENUS = ['MENU', 'POPUP_MENU', 'DROPDOWN_MENU', 'COMBO'];

export interface X11Window extends SystemWindow {
  /** The window manager has taken it on. */
  managed: boolean;
  /** The atoms of _NET_WM_WINDOW_TYPE. */
  types: number[];
}

/** Marks the window manager's own windows and the panels' previews, and adds what a shell draws in no window. */
export async function withShell(
  x: Connection,
  found: X11Window[],
  managerPid: number | undefined,
  screen: Rect,
): Promise<SystemWindow[]> {
  const [dock = 0, ...menus] = await Promise.all(
    ['DOCK', ...MENUS].map((type) => x.atom(`_NET_WM_WINDOW_TYPE_${type}`)),
  );
  const isMenu = ({ types }: X11Window): boolean => types.some((type) => menus.includes(type));
  const panels = found.filter(({ types }) => types.includes(dock)).map(({ pid }) => pid);
  const windows = found.map((window) => {
    const { managed, types, pid, popup, programs } = window;
    const isManagers = !managed && pid !== undefined && pid === managerPid;
    const isPanels = panels.includes(pid) || programs.some((name) => PANEL_PLUGINS.test(name));
    const isPreview = popup && isPanels && !isMenu(window) && !types.includes(dock);
    return isManagers || isPreview ? { ...window, shell: true, popup: false } : window;
  });
  // GNOME Shell paints its prompts, run dialog and overview straight on the screen. The one sign of them is that
  // the keyboard is held while no window has the focus and no menu is open.
  if (found.some((window) => window.active || isMenu(window)) || !(await x.keyboardGrabbed())) return windows;
  const whole = { id: x.root, title: '', programs: ['desktop shell'], pid: undefined, bounds: screen };
  return [{ ...whole, active: true, popup: false, shell: true }, ...windows];
}
