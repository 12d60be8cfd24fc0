import { DesktopError } from '../back-end.ts';
import type { Monitor, Point, Rect } from '../protocol.ts';
import { readRect, type Win32 } from './win32.ts';

const SRCCOPY = 0x00cc0020;
const MONITORINFO_BYTES = 40;
const BITMAPINFOHEADER_BYTES = 40;

export function monitors(win: Win32): Monitor[] {
  const handles = win.collect((each) => win.EnumDisplayMonitors(0, null, each, 0)) ?? [];
  const found = handles.map((handle, index) => {
    const info = Buffer.alloc(MONITORINFO_BYTES);
    info.writeUInt32LE(info.length);
    if (!win.GetMonitorInfoW(handle, info))
      throw new DesktopError('refused', 'The monitors are changing. Try again.');
    return {
      name: `Display ${index + 1}`,
      primary: (info.readUInt32LE(36) & 1) === 1,
      bounds: readRect(info, 4),
    };
  });
  if (found.length === 0) throw new DesktopError('unavailable', 'Windows reports no monitor.');
  return found;
}

export function pointer(win: Win32): Point {
  const point = Buffer.alloc(8);
  if (!win.GetCursorPos(point))
    throw new DesktopError('refused', 'Windows hides the pointer, as it does on a locked or secure screen.');
  return { x: point.readInt32LE(0), y: point.readInt32LE(4) };
}

function bitmapInfo({ width, height }: Rect): Buffer {
  // With room for the colour masks that may be written after the header.
  const info = Buffer.alloc(BITMAPINFOHEADER_BYTES + 12);
  info.writeUInt32LE(BITMAPINFOHEADER_BYTES, 0);
  info.writeInt32LE(width, 4);
  // A negative height puts the top row first.
  info.writeInt32LE(-height, 8);
  info.writeUInt16LE(1, 12);
  info.writeUInt16LE(32, 14);
  return info;
}

export function capture(win: Win32, area: Rect, pixels: Buffer): void {
  const { x, y, width, height } = area;
  const screen = win.GetDC(0);
  const memory = win.CreateCompatibleDC(screen);
  const bitmap = win.CreateCompatibleBitmap(screen, width, height);
  try {
    const before = win.SelectObject(memory, bitmap);
    const copied = before !== 0 && win.BitBlt(memory, 0, 0, width, height, screen, x, y, SRCCOPY) !== 0;
    // GetDIBits takes only a bitmap that is not selected.
    win.SelectObject(memory, before);
    if (!copied || win.GetDIBits(memory, bitmap, 0, height, pixels, bitmapInfo(area), 0) !== height)
      throw new DesktopError('refused', 'Windows gave no picture of the screen. It may be locked or asleep.');
  } finally {
    win.DeleteObject(bitmap);
    win.DeleteDC(memory);
    win.ReleaseDC(0, screen);
  }
}
