import { posix, win32, type PlatformPath } from 'node:path';
import { Refusal } from './refusal.ts';

const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(?:\..*)?$/i;
const MACOS_DATA_VOLUME = /^\/System\/Volumes\/Data(?=\/)/i;
/** Judging a path takes time with the square of its depth. */
const LONGEST_PATH = 4096;

export function pathsOf(platform: NodeJS.Platform): PlatformPath {
  return platform === 'win32' ? win32 : posix;
}

/** Opening a UNC path already sends the owner's password hash, so these are refused unopened. */
function checkWindowsSpelling(typed: string): void {
  if (/^[\\/]{2}|^[\\/]\?\?[\\/]/.test(typed)) {
    throw new Refusal(`${typed} is a network or device path. Use a path on a drive, such as C:\\Users.`);
  }
  if (/^[a-z]:(?![\\/])/i.test(typed)) {
    throw new Refusal(`${typed} needs a slash after the drive letter.`);
  }
  for (const name of typed.replace(/^[a-z]:/i, '').split(/[\\/]/)) {
    if (name.includes(':'))
      throw new Refusal(`${typed} names a file stream. Leave out the part from the colon.`);
    if (WINDOWS_DEVICE.test(name)) throw new Refusal(`${typed} names a device, not a file.`);
    if (/[. ]$/.test(name) && name !== '.' && name !== '..') {
      throw new Refusal(`${typed} has a name that ends in a dot or space, which Windows would drop.`);
    }
  }
}

/** A path as a person or model types it, made absolute without touching the disk. */
export function absolutePath(typed: string, home: string, platform: NodeJS.Platform): string {
  if (typed.includes('\0')) throw new Refusal('A path cannot hold a NUL character.');
  if (typed.length > LONGEST_PATH) throw new Refusal('A path has at most 4,096 characters.');
  // "Copy as path" and shells put quotes around a path.
  const bare = typed.replace(/^(["'])(.+)\1$/s, '$2');
  if (platform === 'win32') checkWindowsSpelling(bare);
  const tilde = platform === 'win32' ? /^~(?=[\\/]|$)/ : /^~(?=\/|$)/;
  return pathsOf(platform).resolve(home, bare.replace(tilde, '.'));
}

/** One form for comparing real paths: forward slashes, no alias, and a slash at the end. */
export function comparable(path: string, platform: NodeJS.Platform): string {
  let plain = path;
  if (platform === 'win32')
    plain = path.replaceAll('\\', '/').replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  if (platform === 'darwin') plain = path.replace(MACOS_DATA_VOLUME, '');
  return plain.endsWith('/') ? plain : `${plain}/`;
}

/** Joins every spelling that some file system takes for the same name. Only denials use it. */
export function folded(path: string): string {
  if (/^[ -~]*$/.test(path)) return path.toLowerCase();
  return path
    .normalize('NFKC')
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .toUpperCase()
    .toLowerCase();
}
