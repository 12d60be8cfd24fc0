import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { useRead } from '../../link/hooks.ts';
import { Button } from '../../parts/button.tsx';
import { dotted } from '../../parts/list.tsx';
import { Loaded, Outdated } from '../../parts/loaded.tsx';
import { leaveFor } from '../../shell/place.ts';
import { ScreenHead } from '../../shell/screen.tsx';
import { Composer } from './composer.tsx';
import { DetailsSheet } from './details.tsx';
import { contextOf, statusOf } from './status.ts';
import { ENTRIES_A_PAGE, Transcript } from './transcript.tsx';

/** `found` is the entry that a search led to. */
export function Conversation({ id, found }: { id: string; found: number | undefined }): VNode {
  // Where the page that is read ends. Without it, the page is the latest.
  const [before, setBefore] = useState(found && found + ENTRIES_A_PAGE / 2);
  const read = useRead(
    'read_agent_session',
    { id, before, limit: ENTRIES_A_PAGE },
    { on: ['state', 'sessions', `session:${id}`], calmMs: 300 },
  );
  const last = useRef(read.data);
  const page = (last.current = read.data ?? last.current);
  useEffect(() => {
    if (before && page && before > page.total) setBefore(undefined);
  }, [before, page]);
  const onLater = (): void => setBefore((page?.entries.at(-1)?.number ?? 0) + 1 + ENTRIES_A_PAGE);
  const onSent = async (): Promise<void> => (before ? leaveFor(`/sessions/${id}`) : read.refresh());
  const [sheet, setSheet] = useState(false);
  const [isForking, setForking] = useState(false);
  const session = page?.session;
  return (
    <div class="screen inner conversation">
      <ScreenHead
        back="/sessions"
        title={session?.name ?? 'Session'}
        subtitle={session && dotted(statusOf(session).name, session.projectName, contextOf(session))}
        actions={session && <Button icon="more" label="Details and actions" onClick={() => setSheet(true)} />}
      />
      {page ? (
        <Transcript latest={page} found={found} onLater={before ? onLater : undefined} />
      ) : (
        <div class="screen-body">
          <Loaded read={read}>{() => null}</Loaded>
        </div>
      )}
      {page && read.failure && <Outdated cause={read.failure} />}
      {session && (
        <Composer session={session} fork={isForking} onUnfork={() => setForking(false)} onSent={onSent} />
      )}
      {session && sheet && (
        <DetailsSheet
          session={session}
          onFork={() => setForking(true)}
          onChanged={read.refresh}
          onClose={() => setSheet(false)}
        />
      )}
    </div>
  );
}
