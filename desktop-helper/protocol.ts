// What the gateway and the desktop helper say to each other, as JSON over the channel of `fork`.
// Every position is in the desktop's physical pixels, and may be negative on Windows.
import type { VideoEvent, VideoMethods } from './video/protocol.ts';

/** The helper's file, beside the gateway's. It exits when its channel closes. */
export const HELPER_FILE = 'desktop-helper.js';
/** The gateway sends `ping` this often. Either side gives the other up after a silence of SILENCE_MS. */
export const HEARTBEAT_MS = 1000;
export const SILENCE_MS = 5000;
/** All that the helper needs of the environment. */
export const DISPLAY_VARIABLES = [
  'DISPLAY',
  'XAUTHORITY',
  'HOME',
  'WAYLAND_DISPLAY',
  'XDG_SESSION_TYPE',
  'XDG_SESSION_ID',
  'XDG_RUNTIME_DIR',
  'DBUS_SESSION_BUS_ADDRESS',
  'SystemRoot',
];

export const MODIFIERS = ['ctrl', 'alt', 'shift', 'meta'] as const;
// oxfmt-ignore
export const NAMED_KEYS = [
  ...MODIFIERS,
  'enter', 'tab', 'escape', 'space', 'backspace', 'delete', 'insert', 'menu',
  'up', 'down', 'left', 'right', 'home', 'end', 'pageup', 'pagedown',
  'f1', 'f2', 'f3', 'f4', 'f5', 'f6', 'f7', 'f8', 'f9', 'f10', 'f11', 'f12',
] as const;
export type NamedKey = (typeof NAMED_KEYS)[number];

/**
 * Case is ignored. A plain rule is one of a window's program names, in which `*` stands for anything.
 * A rule that starts with `title:` is a part of its title.
 */
// oxfmt-ignore
export const DEFAULT_PROTECTED_WINDOWS = [
  // Terminals
  '*term', '*terminal*', 'terminator', 'terminology', 'termite', '*rxvt*', 'konsole', 'yakuake', 'guake',
  'tilda', 'tilix', 'alacritty', 'kitty', '*wezterm*', '*ghostty', 'st', 'st-256color', 'kgx', '*.console',
  '*ptyxis', 'sakura', 'tabby', 'hyper', '*warp', 'cmd', 'powershell*', 'pwsh', 'conhost', 'openconsole',
  'ConsoleWindowClass', 'mintty', 'putty', 'conemu*', 'wsl',
  // Run dialogs and launchers
  'krunner', 'rofi', 'dmenu', 'gmrun', 'xfrun4', 'xfce4-appfinder', 'ulauncher', 'albert', 'lxqt-runner',
  'SearchHost', 'SearchApp', 'StartMenuExperienceHost', 'PowerToys.PowerLauncher', 'title:Run Application',
  // Password managers
  'keepass*', '1password', 'bitwarden', 'enpass', 'dashlane', 'lastpass', 'nordpass', 'proton*pass',
  '*seahorse*', 'kwallet*', '*.secrets', 'title:Password Manager', 'title:Bitwarden', 'title:1Password',
  // Authentication prompts
  '*polkit*', '*policykit*', 'pinentry*', 'gcr-prompter', '*askpass*', 'kdesu', 'gksu', 'consent',
  'CredentialUIBroker', 'LogonUI', 'title:Authentication Required', 'title:Windows Security',
  // Homeport's own pages
  'title:Homeport',
];

export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point {
  width: number;
  height: number;
}

export interface Monitor {
  name: string;
  primary: boolean;
  bounds: Rect;
}

export interface WindowInfo {
  id: number;
  /** Empty for a protected window. */
  title: string;
  program: string;
  bounds: Rect;
  active: boolean;
  protected: boolean;
}

export interface ScreenInfo {
  monitors: Monitor[];
  /** Those on show, topmost first. */
  windows: WindowInfo[];
  pointer: Point;
}

export type Button = 'left' | 'middle' | 'right';
/** An element's id comes from the latest `read`. */
export type Target = Point | { element: string };

export type Action =
  | { kind: 'move'; to: Target }
  | { kind: 'click'; at: Target; button: Button; count: number }
  | { kind: 'drag'; from: Target; to: Target; button: Button }
  /** In notches of the wheel. Positive is right and down. */
  | { kind: 'scroll'; at: Target; dx: number; dy: number }
  | { kind: 'type'; text: string }
  /** One chord: modifiers, then one of NAMED_KEYS or a single character. */
  | { kind: 'press'; keys: string[] };

export interface Screenshot {
  /** Base64. */
  jpeg: string;
  width: number;
  height: number;
  /** The part of the desktop that the picture shows. */
  area: Rect;
  screen: ScreenInfo;
}

export type Nothing = Record<string, never>;

/** Only `ping`, `probe`, `start` and `stop` work without control. The others run one at a time, in order. */
export interface Methods {
  ping: { params: Nothing; result: Nothing };
  /** Fails with the cause where there is no usable desktop. `idleMs` counts injected input too. */
  probe: { params: Nothing; result: { system: string; idleMs: number | null; obstacle: string | null } };
  start: { params: { protectedWindows: string[] }; result: ScreenInfo };
  /** Interrupts whatever is running, and answers once everything is released. */
  stop: { params: Nothing; result: Nothing };
  /** For how long no protected window has opened, closed or moved. It does not wait its turn. */
  calm: { params: Nothing; result: { calmMs: number } };
  screen: { params: Nothing; result: ScreenInfo };
  /** `area` defaults to the active window's monitor. `maxBytes` is of the JPEG, before base64. */
  capture: { params: { area?: Rect; maxBytes: number; zoom?: boolean }; result: Screenshot };
  settle: { params: { timeoutMs: number }; result: { settled: boolean } };
  /** The accessibility tree of a window, by default the active one. Ids look like `e12`. */
  read: { params: { window?: number }; result: { window: WindowInfo; lines: string[]; complete: boolean } };
  act: { params: Action; result: Nothing };
}

export type Method = keyof Methods;
export type VideoMethod = keyof VideoMethods;
export type AnyMethod = Method | VideoMethod;
export type Params<M extends AnyMethod> = (Methods & VideoMethods)[M]['params'];
export type Result<M extends AnyMethod> = (Methods & VideoMethods)[M]['result'];
export type Request<M extends AnyMethod = Method> = {
  [K in M]: { id: number; method: K; params: Params<K> };
}[M];

/** `ended`: control is over or never began. Every message but a `fault`'s is fit for the chat. */
export type FailureCode = 'unavailable' | 'ended' | 'refused' | 'fault';
export type Response<M extends AnyMethod = Method> =
  | { id: number; result: Result<M> }
  | { id: number; error: { code: FailureCode; message: string } };

export type EndReason = 'takeover' | 'locked' | 'watcher-lost' | 'stopped';
/** Sent when control ends other than by `stop`, before the failure of whatever it interrupted. */
export interface Ended {
  event: 'ended';
  reason: EndReason;
}

export type HelperMessage = Response | Ended | VideoEvent;
