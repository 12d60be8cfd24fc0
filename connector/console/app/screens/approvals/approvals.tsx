import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Approval } from '../../../../owner/approvals.ts';
import { useRead } from '../../link/hooks.ts';
import { useWaiting } from '../../link/shared-reads.ts';
import { Rows, Section } from '../../parts/list.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { Empty } from '../../parts/notice.tsx';
import { go, type PlaceProps } from '../../shell/place.ts';
import { Screen } from '../../shell/screen.tsx';
import { Card } from './card.tsx';
import { DecidedRow, WaitingRow } from './rows.tsx';

/** One card at a time. Once shown it stays, whatever arrives or expires, until the owner moves on. */
function Desk({ id, onNext }: PlaceProps & { onNext: () => void }): VNode {
  const waiting = useWaiting();
  const decided = useRead('list_decided_approvals', {}, { on: ['approvals'], calmMs: 100 });
  const pinned = useRef<Approval | undefined>(undefined);
  pinned.current ??= id
    ? [...(waiting.data ?? []), ...(decided.data ?? [])].find((known) => known.id === id)
    : waiting.data?.[0];
  const shown = pinned.current;
  // A push can open a request that the lists do not hold yet.
  const [hasAsked, setAsked] = useState(false);
  const refresh = async (): Promise<void> => {
    await Promise.all([waiting.refresh(), decided.refresh()]);
  };
  useEffect(() => {
    if (id && !shown) void refresh().then(() => setAsked(true));
  }, []);
  const isOther = (approval: Approval): boolean => approval.id !== shown?.id;
  const others = waiting.data?.filter(isOther) ?? [];
  const earlier = decided.data?.filter(isOther) ?? [];

  const withoutCard = (): VNode => {
    if (!id)
      return (
        <Empty icon="shield" tone="good" title="Nothing waits for you">
          When a chat or an agent asks to run or change something, it appears here at once.
        </Empty>
      );
    const failure = waiting.failure ?? decided.failure;
    if (!hasAsked || failure) return <Loaded read={{ failure, refresh }}>{() => null}</Loaded>;
    return (
      <Empty icon="clock" tone="plain" title="This request is gone">
        It no longer waits, and is too old to be listed. The audit log says what came of it.
      </Empty>
    );
  };
  const card = shown && (
    <Card
      approval={shown}
      isWaiting={waiting.data?.some((known) => !isOther(known)) ?? false}
      decision={decided.data?.find((known) => !isOther(known))?.decision}
      othersWaiting={others.length}
      onDecided={refresh}
      onNext={onNext}
    />
  );
  return (
    <Screen wide title={id ? 'Approval' : 'Approvals'} back={id && '/approvals'}>
      <Loaded read={waiting}>
        {() => (
          <div class="columns desk">
            <div>{card ?? withoutCard()}</div>
            <div>
              {others.length > 0 && (
                <Section title={shown ? 'Also waiting' : 'Waiting'}>
                  <Rows>
                    {others.map((approval) => (
                      <WaitingRow key={approval.id} approval={approval} />
                    ))}
                  </Rows>
                </Section>
              )}
              {earlier.length > 0 && (
                <Section title="Earlier">
                  <Rows>
                    {earlier.map((approval) => (
                      <DecidedRow key={approval.id} approval={approval} decision={approval.decision} />
                    ))}
                  </Rows>
                </Section>
              )}
            </div>
          </div>
        )}
      </Loaded>
    </Screen>
  );
}

export function Approvals({ id }: PlaceProps): VNode {
  const [round, setRound] = useState(0);
  return <Desk key={id ?? round} id={id} onNext={() => (id ? go('/approvals') : setRound(round + 1))} />;
}
