// The Win32 calls that the back end makes. Handles are plain integers. Structures are buffers with the
// 64-bit layout, which x64 and arm64 share.
import koffi from 'koffi';
import { DesktopError } from '../back-end.ts';
import type { Rect } from '../protocol.ts';

type Call = (...args: (number | bigint | string | ArrayBufferView | null)[]) => number;
type Callback = (first: number, second: number, third: number) => number;

const PER_MONITOR_AWARE = -3;

function library(name: string): (prototype: string) => Call {
  // By its full path, so that no file of the same name in the working folder is loaded.
  const loaded = koffi.load(`${process.env.SystemRoot ?? 'C:\\Windows'}\\System32\\${name}.dll`);
  return (prototype) => loaded.func(prototype);
}

/** One for each thread. */
export class Win32 {
  readonly #advapi = library('advapi32');
  readonly GetTokenInformation = this.#advapi('int GetTokenInformation(intptr, int, void *, uint, void *)');
  readonly OpenProcessToken = this.#advapi('int OpenProcessToken(intptr, uint, void *)');

  readonly #dwm = library('dwmapi');
  readonly DwmGetWindowAttribute = this.#dwm('int DwmGetWindowAttribute(intptr, uint, void *, uint)');

  readonly #gdi = library('gdi32');
  readonly BitBlt = this.#gdi('int BitBlt(intptr, int, int, int, int, intptr, int, int, uint)');
  readonly CreateCompatibleBitmap = this.#gdi('intptr CreateCompatibleBitmap(intptr, int, int)');
  readonly CreateCompatibleDC = this.#gdi('intptr CreateCompatibleDC(intptr)');
  readonly CreateSolidBrush = this.#gdi('intptr CreateSolidBrush(uint)');
  readonly DeleteDC = this.#gdi('int DeleteDC(intptr)');
  readonly DeleteObject = this.#gdi('int DeleteObject(intptr)');
  readonly GetDIBits = this.#gdi('int GetDIBits(intptr, intptr, uint, uint, void *, void *, uint)');
  readonly SelectObject = this.#gdi('intptr SelectObject(intptr, intptr)');

  readonly #kernel = library('kernel32');
  readonly CloseHandle = this.#kernel('int CloseHandle(intptr)');
  readonly GetCurrentThreadId = this.#kernel('uint GetCurrentThreadId()');
  readonly GetModuleHandleW = this.#kernel('intptr GetModuleHandleW(str16)');
  readonly GetProcAddress = this.#kernel('intptr GetProcAddress(intptr, str)');
  readonly GetTickCount = this.#kernel('uint GetTickCount()');
  readonly OpenProcess = this.#kernel('intptr OpenProcess(uint, int, uint)');
  readonly QueryFullProcessImageNameW = this.#kernel(
    'int QueryFullProcessImageNameW(intptr, uint, void *, void *)',
  );
  readonly RtlMoveMemory = this.#kernel('void RtlMoveMemory(void *, intptr, size_t)');
  readonly SetThreadPriority = this.#kernel('int SetThreadPriority(intptr, int)');

  readonly #user = library('user32');
  readonly CallNextHookEx = this.#user('intptr CallNextHookEx(intptr, int, intptr, intptr)');
  readonly CloseDesktop = this.#user('int CloseDesktop(intptr)');
  readonly CreateWindowExW = this.#user(
    'intptr CreateWindowExW(uint, str16, str16, uint, int, int, int, int, intptr, intptr, intptr, intptr)',
  );
  readonly DestroyWindow = this.#user('int DestroyWindow(intptr)');
  readonly DispatchMessageW = this.#user('intptr DispatchMessageW(void *)');
  readonly EnumDisplayMonitors = this.#user('int EnumDisplayMonitors(intptr, void *, void *, intptr)');
  readonly EnumWindows = this.#user('int EnumWindows(void *, intptr)');
  readonly FindWindowExW = this.#user('intptr FindWindowExW(intptr, intptr, str16, str16)');
  readonly GetAncestor = this.#user('intptr GetAncestor(intptr, uint)');
  readonly GetAsyncKeyState = this.#user('int16 GetAsyncKeyState(int)');
  readonly GetClassNameW = this.#user('int GetClassNameW(intptr, void *, int)');
  readonly GetCursorPos = this.#user('int GetCursorPos(void *)');
  readonly GetDC = this.#user('intptr GetDC(intptr)');
  readonly GetDlgItem = this.#user('intptr GetDlgItem(intptr, int)');
  readonly GetForegroundWindow = this.#user('intptr GetForegroundWindow()');
  readonly GetKeyboardLayout = this.#user('intptr GetKeyboardLayout(uint)');
  readonly GetLastInputInfo = this.#user('int GetLastInputInfo(void *)');
  readonly GetMonitorInfoW = this.#user('int GetMonitorInfoW(intptr, void *)');
  readonly GetSystemMetrics = this.#user('int GetSystemMetrics(int)');
  readonly GetThreadDesktop = this.#user('intptr GetThreadDesktop(uint)');
  readonly GetUserObjectInformationW = this.#user(
    'int GetUserObjectInformationW(intptr, int, void *, uint, void *)',
  );
  readonly GetWindow = this.#user('intptr GetWindow(intptr, uint)');
  readonly GetWindowDisplayAffinity = this.#user('int GetWindowDisplayAffinity(intptr, void *)');
  readonly GetWindowLongW = this.#user('int GetWindowLongW(intptr, int)');
  readonly GetWindowRect = this.#user('int GetWindowRect(intptr, void *)');
  readonly GetWindowRgnBox = this.#user('int GetWindowRgnBox(intptr, void *)');
  readonly GetWindowTextW = this.#user('int GetWindowTextW(intptr, void *, int)');
  readonly GetWindowThreadProcessId = this.#user('uint GetWindowThreadProcessId(intptr, void *)');
  readonly IsIconic = this.#user('int IsIconic(intptr)');
  readonly IsWindowVisible = this.#user('int IsWindowVisible(intptr)');
  readonly MapVirtualKeyExW = this.#user('uint MapVirtualKeyExW(uint, uint, intptr)');
  readonly MsgWaitForMultipleObjects = this.#user(
    'uint MsgWaitForMultipleObjects(uint, void *, int, uint, uint)',
  );
  readonly OpenInputDesktop = this.#user('intptr OpenInputDesktop(uint, int, uint)');
  readonly PeekMessageW = this.#user('int PeekMessageW(void *, intptr, uint, uint, uint)');
  readonly RegisterClassW = this.#user('uint16 RegisterClassW(void *)');
  readonly ReleaseDC = this.#user('int ReleaseDC(intptr, intptr)');
  readonly SendInput = this.#user('uint SendInput(uint, void *, int)');
  readonly SetLayeredWindowAttributes = this.#user(
    'int SetLayeredWindowAttributes(intptr, uint, uint8, uint)',
  );
  readonly SetProcessDpiAwarenessContext = this.#user('int SetProcessDpiAwarenessContext(intptr)');
  readonly SetThreadDpiAwarenessContext = this.#user('intptr SetThreadDpiAwarenessContext(intptr)');
  readonly SetWindowPos = this.#user('int SetWindowPos(intptr, intptr, int, int, int, int, uint)');
  readonly SetWindowsHookExW = this.#user('intptr SetWindowsHookExW(int, void *, intptr, uint)');
  readonly SystemParametersInfoW = this.#user('int SystemParametersInfoW(uint, uint, void *, uint)');
  readonly UnhookWindowsHookEx = this.#user('int UnhookWindowsHookEx(intptr)');
  readonly VkKeyScanExW = this.#user('int16 VkKeyScanExW(uint16, intptr)');
  // A POINT passed by value fills one 64-bit register.
  readonly WindowFromPoint = this.#user('intptr WindowFromPoint(int64)');

  readonly #wts = library('wtsapi32');
  readonly WTSFreeMemory = this.#wts('void WTSFreeMemory(intptr)');
  readonly WTSQuerySessionInformationW = this.#wts(
    'int WTSQuerySessionInformationW(intptr, uint, int, void *, void *)',
  );

  readonly #eachHandle = koffi.pointer(koffi.proto('int', ['intptr']));
  readonly #hook = koffi.pointer(koffi.proto('intptr', ['int', 'intptr', 'intptr']));

  constructor() {
    // Without this, Windows scales positions and pictures. The process's setting can be made only once.
    this.SetProcessDpiAwarenessContext(PER_MONITOR_AWARE);
    if (!this.SetThreadDpiAwarenessContext(PER_MONITOR_AWARE))
      throw new DesktopError('unavailable', 'Windows would not give positions in physical pixels.');
  }

  /** The handles that one of the Enum functions passes to its callback, or undefined if it fails. */
  collect(enumerate: (callback: bigint) => number): number[] | undefined {
    const handles: number[] = [];
    const callback = koffi.register((handle: number) => handles.push(handle), this.#eachHandle);
    try {
      return enumerate(callback) ? handles : undefined;
    } finally {
      koffi.unregister(callback);
    }
  }

  /** The caller gives it back with `forget`: there are only so many. */
  hookProcedure(procedure: Callback): bigint {
    return koffi.register(procedure, this.#hook);
  }

  forget(procedure: bigint): void {
    koffi.unregister(procedure);
  }

  addressOf(buffer: Buffer): bigint {
    return koffi.address(buffer);
  }

  /** A copy of memory that Windows owns. */
  read(address: number, length: number): Buffer {
    const copy = Buffer.alloc(length);
    this.RtlMoveMemory(copy, address, length);
    return copy;
  }
}

/** The handle or address that a function puts in its out parameter, or 0 if it fails. */
export function handleFrom(call: (out: Buffer) => number): number {
  const out = Buffer.alloc(8);
  return call(out) ? Number(out.readBigInt64LE()) : 0;
}

/** The text that a function writes, given room for so many UTF-16 units. Empty if it fails. */
export function textFrom(call: (out: Uint16Array, units: number) => number): string {
  const out = new Uint16Array(1024);
  return call(out, out.length - 1) ? String.fromCharCode(...out.subarray(0, out.indexOf(0))) : '';
}

export function readRect(bytes: Buffer, offset = 0): Rect {
  const [x, y] = [bytes.readInt32LE(offset), bytes.readInt32LE(offset + 4)];
  return { x, y, width: bytes.readInt32LE(offset + 8) - x, height: bytes.readInt32LE(offset + 12) - y };
}
