import { existsSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import * as z from 'zod';
import type { PathGuard } from '../../../policy/path-guard.ts';
import { Refusal } from '../../../policy/refusal.ts';
import { columns } from '../../calls/phrases.ts';
import type { Result } from '../../calls/result.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import { withoutTurnPassword } from '../../state/ice-servers.ts';
import type { Settings } from '../../state/settings.ts';

const shownValue = (value: unknown): string =>
  typeof value === 'string' ? withoutTurnPassword(value) : (JSON.stringify(value) ?? 'not set');

/** Text from a command line, as the kind of value that the setting holds. */
function typedValue(typed: string, current: unknown): unknown {
  if (Array.isArray(current) && !typed.trimStart().startsWith('[')) {
    return typed.split(',').flatMap((item) => item.trim() || []);
  }
  if (typeof current === 'string' || current === undefined) return typed || undefined;
  try {
    return JSON.parse(typed);
  } catch {
    return typed;
  }
}

function realFolder(guard: PathGuard, typed: string): string | undefined {
  const path = guard.absolute(typed);
  return existsSync(path) && statSync(path).isDirectory() ? realpathSync.native(path) : undefined;
}

/** A folder as the setting holds it, if it can be shared. */
function shareable(guard: PathGuard, typed: string): string {
  if (!isAbsolute(typed) && !typed.startsWith('~'))
    throw new Refusal(`${typed} must be a whole path, or start with ~.`);
  const real = realFolder(guard, typed);
  if (!real) throw new Refusal(`${typed} is not a folder that exists.`);
  if (guard.verdict(real) === 'credential')
    throw new Refusal(`${typed} is on the credential list and cannot be shared.`);
  return guard.show(real);
}

export function settingsTools(settings: Settings): Tool[] {
  const valueOf = (key: string): unknown => {
    const entry = settings.entries.find(([known]) => known === key);
    if (!entry) throw new Refusal(`There is no setting named ${key}. To list them: homeport config`);
    return entry[1];
  };
  const folders = (change?: string): Result => {
    const data = settings.current.folders;
    return { text: [change ?? [], data.length > 0 ? data : 'No folder is shared.'].flat().join('\n'), data };
  };
  return [
    defineTool({
      name: 'get_settings',
      scope: 'owner',
      effect: 'reads',
      // Its data holds the TURN password.
      harmless: false,
      description: 'One setting, or all of them.',
      input: { key: z.string().optional() },
      run({ key }) {
        if (key !== undefined) return { text: shownValue(valueOf(key)), data: valueOf(key) ?? null };
        return {
          text: columns(settings.entries.map(([name, value]) => [name, shownValue(value)])),
          data: settings.current,
        };
      },
    }),
    defineTool({
      name: 'set_setting',
      scope: 'owner',
      effect: 'acts',
      description: 'Changes a setting. Without a value, restores its default.',
      recordedAs: { value: (value) => (typeof value === 'string' ? shownValue(value) : value) },
      input: { key: z.string(), value: z.string().optional() },
      run({ key, value }, { guard }) {
        const typed = value === undefined ? undefined : typedValue(value, valueOf(key));
        const isFolders = key === 'folders' && Array.isArray(typed);
        settings.set(key, isFolders ? typed.map((folder) => shareable(guard, String(folder))) : typed);
        const note = key === 'port' ? ' from the next start' : '';
        return { text: `${key} is ${shownValue(valueOf(key))}${note}.`, data: valueOf(key) ?? null };
      },
    }),
    defineTool({
      name: 'list_folders',
      scope: 'owner',
      effect: 'reads',
      description: 'The shared folders.',
      input: {},
      run: () => folders(),
    }),
    defineTool({
      name: 'add_folder',
      scope: 'owner',
      effect: 'acts',
      description: 'Shares a folder.',
      input: { path: z.string().min(1) },
      run({ path }, { guard }) {
        const folder = shareable(guard, path);
        settings.set('folders', [...new Set([...settings.saved().folders, folder])]);
        return folders(`Added ${folder}. The shared folders are now:`);
      },
    }),
    defineTool({
      name: 'remove_folder',
      scope: 'owner',
      effect: 'stops',
      description: 'Stops sharing a folder.',
      input: { path: z.string().min(1) },
      run({ path }, { guard }) {
        const place = (typed: string): string => realFolder(guard, typed) ?? guard.absolute(typed);
        const shared = settings.saved().folders;
        const kept = shared.filter((folder) => place(folder) !== place(path));
        if (kept.length === shared.length) {
          throw new Refusal(
            `${path} is not on the list (${shared.join(', ')}). To hide part of a shared folder, remove it and add the parts to keep.`,
          );
        }
        settings.keepFolders(kept);
        const still = guard.allows(place(path)) ? ', but it is still shared through another folder' : '';
        return folders(
          `Removed ${guard.show(place(path))}${still}.${kept.length > 0 ? ' The shared folders are now:' : ''}`,
        );
      },
    }),
  ];
}
