import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { SessionRow } from '../../../../tools/agents/reading/data.ts';
import type { Entry } from '../../../../tools/agents/session.ts';
import { useLink } from '../../link/hooks.ts';
import type { Data } from '../../link/tools.ts';
import { useAction } from '../../parts/action.ts';
import { Button } from '../../parts/button.tsx';
import { Failure, Notice } from '../../parts/notice.tsx';
import { go, leaveFor } from '../../shell/place.ts';
import { EntryView } from './entry.tsx';
import { tasksOf } from './status.ts';

export const ENTRIES_A_PAGE = 40;
/** This near its end, the transcript follows what is added. */
const NEAR_END_PX = 60;

/** The latest page after what is shown already. If more was missed than a page holds, it starts afresh. */
function joined(shown: readonly Entry[], latest: readonly Entry[]): Entry[] {
  const first = latest[0]?.number ?? 0;
  const before = shown.filter(({ number }) => number < first);
  return before.at(-1)?.number === first - 1 ? [...before, ...latest] : [...latest];
}

function Now({ session }: { session: SessionRow }): VNode {
  const { state, waitingFor, turn, problem } = session;
  const tasks = tasksOf(session);
  return (
    <div class="stack" role="status">
      {problem && <Notice>{problem}</Notice>}
      {state === 'waiting' && (
        <Notice
          icon="question"
          title="Waiting"
          action={
            <Button small onClick={() => go('/approvals')}>
              Open approvals
            </Button>
          }
        >
          {waitingFor ? `For ${waitingFor}.` : 'For you.'}
        </Notice>
      )}
      {state !== 'working' && turn.state === 'failed' && (
        <Notice tone="bad" title="The turn failed">
          {turn.error}
        </Notice>
      )}
      {state === 'working' && (
        <p class="tool-call">
          <span class="spinner" />
          Working{tasks && `, with ${tasks}`}
        </p>
      )}
    </div>
  );
}

interface Props {
  /** The page that was read last. */
  latest: Data<'read_agent_session'>;
  found: number | undefined;
  /** Absent when that page is the session's end. */
  onLater: (() => void) | undefined;
}

export function Transcript({ latest, found, onLater }: Props): VNode {
  const link = useLink();
  const { busy, failure, run } = useAction();
  const scroller = useRef<HTMLDivElement>(null);
  const shown = useRef<Entry[]>([]);
  /** How far from its end the transcript must be after the next drawing, if it must be anywhere. */
  const fromEnd = useRef(found ? undefined : 0);
  const [isAtEnd, setAtEnd] = useState(!found);
  shown.current = joined(shown.current, latest.entries);
  const first = shown.current[0]?.number ?? 1;

  const distance = (): number => {
    const box = scroller.current;
    return box ? box.scrollHeight - box.scrollTop - box.clientHeight : 0;
  };
  const place = (): void => {
    const box = scroller.current;
    if (box && fromEnd.current !== undefined)
      box.scrollTop = box.scrollHeight - box.clientHeight - fromEnd.current;
    if (fromEnd.current !== 0) fromEnd.current = undefined;
  };
  const onScroll = (): void => {
    fromEnd.current = !onLater && distance() < NEAR_END_PX ? 0 : undefined;
    if (isAtEnd !== (fromEnd.current === 0)) setAtEnd(!isAtEnd);
  };
  const toEnd = (): void =>
    onLater
      ? leaveFor(`/sessions/${latest.session.id}`)
      : scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  useLayoutEffect(place, [latest, first]);
  useEffect(onScroll, [!onLater]);
  useLayoutEffect(() => {
    scroller.current?.querySelector('.found')?.scrollIntoView({ block: 'center' });
    // The keyboard and a growing draft both shrink it.
    const observer = new ResizeObserver(place);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  const earlier = async (): Promise<void> => {
    const { entries } = await link.call('read_agent_session', {
      id: latest.session.id,
      before: first,
      limit: ENTRIES_A_PAGE,
    });
    fromEnd.current = distance();
    shown.current = joined(entries, shown.current);
  };
  return (
    <>
      <div
        class="screen-body transcript"
        ref={scroller}
        onScroll={onScroll}
        tabIndex={0}
        role="region"
        aria-label="Conversation"
      >
        {first > 1 && (
          <Button small tone="accent" busy={busy} onClick={() => run(earlier)}>
            Show earlier
          </Button>
        )}
        <Failure cause={failure} />
        <div role="log" class="entries">
          {shown.current.map((entry) => (
            <div key={entry.number} class={entry.number === found ? 'found' : undefined}>
              <EntryView {...entry} />
            </div>
          ))}
        </div>
        {onLater ? (
          <Button small tone="accent" onClick={onLater}>
            Show later
          </Button>
        ) : (
          <Now session={latest.session} />
        )}
      </div>
      <div class="to-end">{!isAtEnd && <Button icon="down" label="Go to the latest" onClick={toEnd} />}</div>
    </>
  );
}
