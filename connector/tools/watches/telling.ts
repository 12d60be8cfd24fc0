import type { Notifications } from '../../owner/notifications.ts';
import { label } from '../machine/wording.ts';
import type { WatchEvent, WatchRecord } from './record.ts';

function headed({ name }: Pick<WatchRecord, 'name'>, text: string): string {
  return name === undefined || text.startsWith(`"${name}"`) ? text : `${label(name)}: ${text}`;
}

export function notify(
  notifications: Notifications,
  record: Pick<WatchRecord, 'id' | 'name' | 'creator' | 'message'>,
  event: WatchEvent,
): void {
  const { id, creator, message } = record;
  const note = event.kind === 'fired' && message ? `\n${message}` : '';
  notifications.add({
    severity: 'important',
    // Words that a connector chose must not pass for Homeport's own.
    source: creator.kind === 'owner' ? 'watch' : `watch of ${creator.name}`,
    message: headed(record, event.text) + note,
    problem: `watch:${id}`,
    link: event.link ?? '/watches',
    // Watches are no way round a connector's limit on pushes, but no event is lost to it.
    caller: creator,
    overLimit: 'later',
    isFailure: event.isFailure,
  });
}
