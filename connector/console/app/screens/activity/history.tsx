import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useNow } from '../../link/hooks.ts';
import { useAction } from '../../parts/action.ts';
import { Button } from '../../parts/button.tsx';
import { grouped } from '../../parts/grouped.ts';
import { Rows, Section } from '../../parts/list.tsx';
import { Failure } from '../../parts/notice.tsx';
import { dayOf } from '../../parts/time.ts';

export interface Page<Item> {
  items: Item[];
  next: number | null;
}

interface Props<Item> {
  newest: Page<Item>;
  older: (before: number) => Promise<Page<Item>>;
  empty: VNode;
  children: (item: Item) => ComponentChildren;
}

/** A log by days, newest first. It follows the PC until older pages are opened, and then holds still. */
export function History<Item extends { time: string }>({
  newest,
  older,
  empty,
  children,
}: Props<Item>): VNode {
  const [held, setHeld] = useState<Page<Item> & { from: Item | undefined }>();
  const { busy, failure, run } = useAction();
  const now = useNow(60_000);
  const { items, next } = held ?? newest;
  const more = async (before: number): Promise<void> => {
    const page = await older(before);
    setHeld({ items: [...items, ...page.items], next: page.next, from: items[0] });
  };
  if (items.length === 0 && next === null) return empty;
  return (
    <>
      {held && held.from?.time !== newest.items[0]?.time && (
        <Button tone="accent" onClick={() => setHeld(undefined)}>
          Show the newest
        </Button>
      )}
      {grouped(items, ({ time }) => (time ? dayOf(time, now) : 'Unknown day')).map(([day, ofDay]) => (
        <Section key={day} title={day}>
          <Rows>{ofDay.map(children)}</Rows>
        </Section>
      ))}
      <Failure cause={failure} />
      {next !== null && (
        <Button tone="accent" busy={busy} onClick={() => run(() => more(next))}>
          Show older
        </Button>
      )}
    </>
  );
}
