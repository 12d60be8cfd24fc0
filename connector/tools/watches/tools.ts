import * as z from 'zod';
import { Refusal } from '../../../policy/refusal.ts';
import type { Caller } from '../../calls/caller.ts';
import { count } from '../../calls/phrases.ts';
import { argumentReader, defineTool, type CallContext, type Proposal, type Tool } from '../../calls/tool.ts';
import type { Connectors } from '../../state/connectors.ts';
import { label } from '../machine/wording.ts';
import { proposeWatch, type CreationParts } from './creation.ts';
import { looseArguments, watchForms } from './forms.ts';
import { PROFILE_NAMES } from './jobs/profiles.ts';
import { listWatches, viewOf } from './listing.ts';
import { typeNamed, WATCH_TYPES } from './types/all.ts';
import { jobWatch } from './types/job.ts';
import type { WatchView } from './view.ts';
import { COMMON, type WatchType } from './watch-type.ts';

interface Parts extends CreationParts {
  connectors: Connectors;
}

const TRAITS = { scope: 'pc.notify', local: true } as const;
const optionalText = z.string().optional();
const readCommon = argumentReader('A watch', COMMON, '');

export const viewsOf = (
  { watches, connectors }: Pick<Parts, 'watches' | 'connectors'>,
  caller: Caller,
): WatchView[] => watches.of(caller).map(({ record }) => viewOf(record, connectors.paused));

function creatingTools(parts: Parts): Tool[] {
  const propose = (
    type: WatchType,
    given: Readonly<Record<string, unknown>>,
    context: CallContext,
  ): Promise<Proposal> => {
    // Models send an empty string for an argument that they mean to leave out.
    const { name, once, wake, message, ...own } = Object.fromEntries(
      Object.entries(given).filter(([, value]) => value !== ''),
    );
    return proposeWatch(parts, type, { ...own, ...readCommon({ name, once, wake, message }) }, context);
  };
  const shared = { ...TRAITS, effect: 'acts', recordedByLength: ['message'] } as const;
  return [
    defineTool({
      ...shared,
      name: 'watch_job',
      description:
        'Notifies the user once when a running job ends, with its first error or final metrics, or if it stalls. Give pid and logPath if known. wake: an agent session (or "self") to tell too.',
      input: {
        name: z.string(),
        profile: z.enum(PROFILE_NAMES).optional(),
        pid: z.number().optional(),
        logPath: optionalText,
        minutes: z.number().optional(),
        wake: optionalText,
        message: optionalText,
      },
      propose: (given, context) => propose(jobWatch, given, context),
    }),
    defineTool({
      ...shared,
      name: 'create_status_watch',
      openWorld: true,
      description: `Notifies the user when a condition starts and ends. ${WATCH_TYPES.map(({ name, usage }) => `${name}: ${usage}`).join('. ')}. pattern is a regex. wake: as in watch_job.`,
      input: {
        type: z.enum(WATCH_TYPES.map(({ name }) => name)),
        ...looseArguments(WATCH_TYPES),
        name: optionalText,
        once: z.boolean().optional(),
        wake: optionalText,
        message: optionalText,
      },
      propose({ type: typeName, ...given }, context) {
        const type = typeNamed(typeName);
        if (!type) throw new Error(`The schema let ${typeName} through`);
        return propose(type, given, context);
      },
    }),
  ];
}

export function watchTools(parts: Parts): Tool[] {
  const { watches } = parts;
  return [
    ...creatingTools(parts),
    defineTool({
      ...TRAITS,
      name: 'list_status_watches',
      effect: 'reads',
      description: "Your watches, with each one's latest event.",
      input: { ended: z.boolean().default(false), skip: z.int().min(0).optional() },
      run({ ended, skip = 0 }, { caller }) {
        const over = watches.endedOf(caller).map((record) => viewOf(record, false));
        const hint =
          over.length > 0 && `${count(over.length, 'watch', 'watches')} ended lately; ended: true shows how.`;
        return listWatches(ended ? over : viewsOf(parts, caller), caller, skip, !ended && hint);
      },
    }),
    defineTool({
      ...TRAITS,
      name: 'remove_status_watch',
      effect: 'stops',
      description: 'Removes a watch.',
      input: { id: z.string().trim().max(100) },
      run({ id }, { caller }) {
        const watch = watches.of(caller).find(({ record }) => record.id === id.toLowerCase());
        if (!watch)
          throw new Refusal(
            `You have no watch ${label(id)}: it may have ended. list_status_watches shows yours.`,
          );
        watches.remove([watch]);
        return {
          text: `Removed watch ${watch.record.id}, for ${watch.record.watching}.`,
          data: { id: watch.record.id },
        };
      },
    }),
    defineTool({
      name: 'list_watch_types',
      scope: 'owner',
      effect: 'reads',
      description: 'Each type of watch, and what it takes.',
      input: {},
      run() {
        const data = watchForms();
        return { text: data.map(({ type, about }) => `${type}: ${about}`).join('\n'), data };
      },
    }),
  ];
}
