import * as z from 'zod';
import { ago, count } from '../../calls/phrases.ts';
import { text } from '../../calls/result.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import { LONGEST_MESSAGE, SEVERITIES, type Notifications } from '../../owner/notifications.ts';
import type { Notification } from '../../owner/views.ts';

const limit = z.int().min(1).max(1000);

/** Its further lines are indented, so that a message cannot pass for another notification. */
const line = ({ time, severity, source, message, seen }: Notification): string =>
  `${seen ? ' ' : '*'} ${ago(Date.parse(time))}, ${severity}, from ${source}: ${message.replaceAll('\n', '\n    ')}`;

export function notifyUserTool(notifications: Notifications): Tool {
  return defineTool({
    name: 'notify_user',
    scope: 'pc.notify',
    effect: 'acts',
    local: true,
    description:
      "Notifies the user's phone. info only shows in their Homeport app; important pushes; critical is for local agents' emergencies.",
    input: {
      message: z.string().trim().min(1).max(LONGEST_MESSAGE),
      severity: z.enum(SEVERITIES).default('important'),
    },
    async run({ message, severity }, { caller }) {
      const { notification, channels, summary } = await notifications.send({
        severity,
        message,
        caller,
        // A connector chooses its own name, so its id keeps it from passing for a part of Homeport.
        source: caller.kind === 'connector' ? `${caller.name} (${caller.id})` : caller.name,
        link: caller.session && `/sessions/${encodeURIComponent(caller.session)}`,
      });
      const capped =
        notification.severity !== severity && 'It went as important, the most that a chat can send.';
      return { ...text(summary, capped), data: { ...notification, channels } };
    },
  });
}

export function notificationTools(notifications: Notifications): Tool[] {
  return [
    defineTool({
      name: 'list_notifications',
      scope: 'owner',
      effect: 'acts',
      harmless: true,
      description: 'The latest notifications, which then count as seen.',
      input: { limit: limit.default(20) },
      run(request) {
        const latest = notifications.latest(request.limit).reverse();
        notifications.markSeen({ ids: latest.map(({ id }) => id) });
        return { text: latest.map(line).join('\n') || 'No notifications.', data: latest };
      },
    }),
    defineTool({
      name: 'read_notifications',
      scope: 'owner',
      effect: 'reads',
      description: 'A page of notifications, newest first, which stay unseen.',
      input: {
        limit: limit.default(50),
        before: z.int().optional(),
        severity: z.enum(SEVERITIES).optional(),
      },
      run(request) {
        const found = notifications.latest(request.limit + 1, request);
        const page = found.slice(0, request.limit);
        const next = found.length > page.length ? page.at(-1)?.id : null;
        return {
          text: page.map(line).join('\n') || 'No notifications.',
          data: { notifications: page, unseen: notifications.unseen(), next },
        };
      },
    }),
    defineTool({
      name: 'mark_notifications_seen',
      scope: 'owner',
      effect: 'acts',
      harmless: true,
      description: 'Marks some notifications as seen, or all up to one. A critical one is then not repeated.',
      input: { ids: z.array(z.int()).max(1000).default([]), through: z.int().default(0) },
      run({ ids, through }) {
        notifications.markSeen({ ids });
        notifications.markSeen({ through });
        const unseen = notifications.unseen();
        return { text: `${count(unseen, 'notification is', 'notifications are')} unseen.`, data: { unseen } };
      },
    }),
  ];
}
