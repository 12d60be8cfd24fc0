import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { SessionRow } from '../../../../tools/agents/reading/data.ts';
import { AGENT_NAMES } from '../../../../tools/agents/session.ts';
import { useNow, useRead, useSettled } from '../../link/hooks.ts';
import { Button } from '../../parts/button.tsx';
import { Search } from '../../parts/fields.tsx';
import { grouped } from '../../parts/grouped.ts';
import { dotted, Row, Rows, Section } from '../../parts/list.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { Empty } from '../../parts/notice.tsx';
import { since } from '../../parts/time.ts';
import { go } from '../../shell/place.ts';
import { Screen } from '../../shell/screen.tsx';
import { StartSheet } from './start.tsx';
import { contextOf, statusOf, tasksOf } from './status.ts';

const PAGE = 100;

type Listing = SessionRow & { line?: string; entry?: number };

interface Opened {
  openId: string | undefined;
}

function ByProject({ sessions, openId }: Opened & { sessions: readonly Listing[] }): VNode {
  const now = useNow(30_000);
  const row = (session: Listing): VNode => {
    const { name, ...look } = statusOf(session);
    const state = dotted(name, AGENT_NAMES[session.agent], since(session.lastActivity, now));
    const more = session.line ?? dotted(contextOf(session), tasksOf(session));
    return (
      <Row
        key={session.id}
        {...look}
        title={session.name}
        detail={
          <>
            {state}
            <span class="second-line">{more}</span>
          </>
        }
        href={`#/sessions/${session.id}${session.entry ? `/${session.entry}` : ''}`}
        current={session.id === openId}
      />
    );
  };
  return (
    <>
      {grouped(sessions, ({ project }) => project).map(([project, ofProject]) => (
        <Section
          key={project}
          title={ofProject[0]?.projectName ?? project}
          aside={<span class="soft project-path">{project}</span>}
        >
          <Rows>{ofProject.map(row)}</Rows>
        </Section>
      ))}
    </>
  );
}

function Notes({ notes }: { notes: readonly string[] }): VNode {
  return (
    <>
      {notes.map((note) => (
        <p key={note} class="soft">
          {note}
        </p>
      ))}
    </>
  );
}

function Found({ query, openId }: Opened & { query: string }): VNode {
  return (
    <Loaded read={useRead('search_agent_sessions', { query, limit: 30 }, { on: [] })}>
      {({ sessions, notes }) => (
        <>
          {sessions.length === 0 && (
            <Empty icon="search" tone="plain" title="No session matches">
              Try fewer words, or other ones.
            </Empty>
          )}
          <ByProject sessions={sessions} openId={openId} />
          <Notes notes={notes} />
        </>
      )}
    </Loaded>
  );
}

function Listed({ archived, openId, onStart }: Opened & { archived: boolean; onStart: () => void }): VNode {
  const [offset, setOffset] = useState(0);
  const read = useRead(
    'list_agent_sessions',
    { archived, limit: PAGE, offset },
    { on: ['sessions'], calmMs: 1000 },
  );
  const empty = archived ? (
    <Empty icon="archive" tone="plain" title="Nothing is archived">
      Archiving only takes a session off the list.
    </Empty>
  ) : (
    <Empty
      icon="chat"
      title="No sessions yet"
      action={
        <Button filled onClick={onStart}>
          Start one
        </Button>
      }
    >
      Claude Code and Codex sessions in the shared folders appear here.
    </Empty>
  );
  return (
    <Loaded read={read}>
      {({ sessions, total, notes }) => (
        <>
          {offset > 0 && (
            <Button tone="accent" onClick={() => setOffset(offset - PAGE)}>
              Show newer
            </Button>
          )}
          {total === 0 && empty}
          <ByProject sessions={sessions} openId={openId} />
          {offset + PAGE < total && (
            <Button tone="accent" onClick={() => setOffset(offset + PAGE)}>
              Show older
            </Button>
          )}
          <Notes notes={notes} />
        </>
      )}
    </Loaded>
  );
}

export function SessionList({ openId }: Opened): VNode {
  const [typed, setTyped] = useState('');
  const [archived, setArchived] = useState(false);
  const [isStarting, setStarting] = useState(false);
  const query = useSettled(typed.trim());
  const actions = (
    <>
      <Button icon="chart" label="Usage and cost" tone="accent" onClick={() => go('/sessions/usage')} />
      <Button icon="plus" label="New session" filled onClick={() => setStarting(true)} />
    </>
  );
  return (
    <Screen title={archived ? 'Archive' : 'Sessions'} actions={actions}>
      <Search label="Search all sessions" value={typed} onChange={setTyped} />
      {query ? (
        <Found query={query} openId={openId} />
      ) : (
        <Listed key={archived} archived={archived} openId={openId} onStart={() => setStarting(true)} />
      )}
      {!query && (
        <Button icon={archived ? 'back' : 'archive'} onClick={() => setArchived(!archived)}>
          {archived ? 'Current sessions' : 'Archived sessions'}
        </Button>
      )}
      {isStarting && <StartSheet onClose={() => setStarting(false)} />}
    </Screen>
  );
}
