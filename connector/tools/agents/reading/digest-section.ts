import type { CallContext } from '../../../calls/tool.ts';
import type { DigestItem } from '../../../owner/views.ts';
import { doingOf, nameOf, rowOf, stateOf, type ReadingParts } from './rows.ts';

interface Section {
  name: string;
  reuses: string;
  read(context: CallContext): Promise<DigestItem[]>;
}

/** The open sessions that wait, work, or have stopped on an error. */
export function agentsSection({ sessions, liveness }: Omit<ReadingParts, 'stateFolder'>): Section {
  return {
    name: 'Agents',
    reuses: 'list_agent_sessions',
    async read({ guard }) {
      const activities = await liveness.activities();
      // With nothing open, the index need not even be started.
      const list = activities.size > 0 ? (await sessions.list(guard)).sessions : [];
      return list.flatMap((session): DigestItem[] => {
        const activity = activities.get(session.id);
        if (!activity || (activity.state === 'idle' && session.turn.state !== 'failed')) return [];
        const row = rowOf(sessions, session, activity);
        const text = `${nameOf(row)} in ${row.projectName}: ${stateOf(row)}${doingOf(row)}`;
        return [
          { state: activity.state === 'idle' ? 'wrong' : activity.state, text, link: `/sessions/${row.id}` },
        ];
      });
    },
  };
}
