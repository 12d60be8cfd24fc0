import { existsSync, readdirSync } from 'node:fs';

/** What a small folder holds: nothing, where its agent has never run. */
export function namesIn(folder: string): string[] {
  try {
    return existsSync(folder) ? readdirSync(folder) : [];
  } catch {
    return [];
  }
}
