import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useRead } from '../../link/hooks.ts';
import { Button } from '../../parts/button.tsx';
import { dotted } from '../../parts/list.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { ScreenHead } from '../../shell/screen.tsx';
import { Composer } from './composer.tsx';
import { DetailsSheet } from './details.tsx';
import { contextOf, statusOf } from './status.ts';
import { ENTRIES_A_PAGE, Transcript } from './transcript.tsx';

export function Conversation({ id }: { id: string }): VNode {
  const read = useRead(
    'read_agent_session',
    { id, limit: ENTRIES_A_PAGE },
    { on: ['sessions', `session:${id}`], calmMs: 300 },
  );
  const [sheet, setSheet] = useState(false);
  const [isForking, setForking] = useState(false);
  const session = read.data?.session;
  return (
    <div class="screen inner conversation">
      <ScreenHead
        back="/sessions"
        title={session?.name ?? 'Session'}
        subtitle={session && dotted(statusOf(session).name, session.projectName, contextOf(session))}
        actions={session && <Button icon="more" label="Details and actions" onClick={() => setSheet(true)} />}
      />
      {read.data ? (
        <Transcript latest={read.data} />
      ) : (
        <div class="screen-body">
          <Loaded read={read}>{() => null}</Loaded>
        </div>
      )}
      {session && (
        <Composer
          session={session}
          fork={isForking}
          onUnfork={() => setForking(false)}
          onSent={read.refresh}
        />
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
