import { clip, redact } from '../../../policy/redaction.ts';
import { Refusal } from '../../../policy/refusal.ts';
import type { Caller } from '../../calls/caller.ts';
import { count } from '../../calls/phrases.ts';
import type { Pipeline } from '../../calls/pipeline.ts';
import { text } from '../../calls/result.ts';
import { defineTool, type CallContext, type Tool } from '../../calls/tool.ts';
import { within } from '../../calls/within.ts';
import type { Lease } from '../../helper/lease.ts';
import type { Notifications } from '../../owner/notifications.ts';
import type { Digest, DigestItem } from '../../owner/views.ts';
import type { Connectors } from '../../state/connectors.ts';
import type { Log } from '../../state/log.ts';
import type { Settings } from '../../state/settings.ts';
import { visible, withoutControls } from '../../system/terminal-text.ts';
import type { DigestSection } from './section.ts';

interface DigestParts {
  settings: Settings;
  connectors: Connectors;
  notifications: Notifications;
  lease: Lease;
  log: Log;
  pipeline(): Pipeline;
}

const HEADINGS = [
  ['waiting', 'Waiting for the owner'],
  ['wrong', 'Wrong'],
  ['working', 'Working'],
] as const;
const SECTION_MS = 8000;
const MOST_LINES = 8;

const oneLine = (words: string): string =>
  visible(clip(redact(withoutControls(words)), 240).replace(/\s+/g, ' '));

/** A section that fails is itself something wrong, so that silence never passes for health. */
async function itemsOf(section: DigestSection, context: CallContext, log: Log): Promise<Digest['items']> {
  const unread = (cause: string): DigestItem[] => [
    { state: 'wrong', text: `${section.name} could not be read. ${cause}` },
  ];
  const items = await within(SECTION_MS, (async () => section.read(context))()).catch((error: unknown) => {
    context.signal.throwIfAborted();
    if (error instanceof Refusal) return unread(error.message);
    log.error({ err: error }, 'a section of the digest failed');
    return unread('The detail is in gateway.log.');
  });
  return (items ?? unread('It took too long.')).map((item) => ({
    ...item,
    text: oneLine(item.text),
    section: section.name,
  }));
}

function verdict(name: string, items: Digest['items']): string {
  const amount = (state: DigestItem['state']): number => items.filter((item) => item.state === state).length;
  const parts = [
    amount('waiting') > 0 ? `${amount('waiting')} waiting for the owner` : 'nothing waits',
    amount('wrong') > 0 ? count(amount('wrong'), 'problem') : 'no problem found',
    amount('working') > 0 && `${amount('working')} working`,
  ];
  return `${name}: ${parts.filter(Boolean).join(', ')}.`;
}

function group(heading: string, items: Digest['items']): string[] {
  const rest = items.length > MOST_LINES ? [`- and ${items.length - MOST_LINES} more`] : [];
  return items.length > 0
    ? [`${heading}:`, ...items.slice(0, MOST_LINES).map((item) => `- ${item.text}`), ...rest]
    : [];
}

export function digestTool(parts: DigestParts, sections: readonly DigestSection[]): Tool {
  const { settings, connectors, notifications, lease, log } = parts;
  const mayUse = (caller: Caller, tool: string): boolean => parts.pipeline().allows(caller, tool);
  return defineTool({
    name: 'get_digest',
    scope: 'pc.observe',
    effect: 'reads',
    description:
      'What waits for the user, what is wrong and what is working, across the PC, watches and coding agents. For "anything I should know?"',
    input: {},
    async run(_, context) {
      const { caller } = context;
      const allowed = sections.filter(({ reuses }) => mayUse(caller, reuses));
      const read = await Promise.all(allowed.map((section) => itemsOf(section, context, log)));
      // Asked again, because a scope can go while the sections are read.
      const kept = allowed.filter(({ reuses }) => mayUse(caller, reuses));
      const found = read.flat().filter((item) => kept.some(({ name }) => name === item.section));
      const holder = mayUse(caller, 'stop_desktop_control') ? lease.holder : undefined;
      const data: Digest = {
        name: settings.current.name,
        paused: connectors.paused,
        desktop: holder ? { id: holder.id, name: holder.name } : null,
        unseenNotifications: notifications.unseen(),
        items: HEADINGS.flatMap(([state]) => found.filter((item) => item.state === state)),
      };
      const summary = text(
        verdict(data.name, found),
        data.paused && 'Homeport is paused, so every connector is refused.',
        holder &&
          `${holder.id === caller.id ? 'You control' : `${caller.kind === 'owner' ? holder.name : 'Another connector'} controls`} the desktop.`,
        ...HEADINGS.flatMap(([state, heading]) =>
          group(
            heading,
            found.filter((item) => item.state === state),
          ),
        ),
        `Checked: ${kept.map(({ name }) => name).join(', ')}.`,
      );
      return { ...summary, data };
    },
  });
}
