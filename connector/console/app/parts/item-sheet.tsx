import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { leaveFor } from '../shell/place.ts';
import { Button } from './button.tsx';
import { Confirm, Sheet } from './sheet.tsx';

interface Removal {
  verb: string;
  /** The words of the button that leads to the question. */
  offer: string;
  consequence: string;
  act: () => Promise<unknown>;
}

interface Props {
  name: string;
  /** The place of the list that holds it. */
  list: string;
  removal: Removal | undefined;
  children: ComponentChildren;
}

/** One item of a list, at a place of its own, with the way to remove it. */
export function ItemSheet({ name, list, removal, children }: Props): VNode {
  const [isAsking, setAsking] = useState(false);
  const leave = (): void => leaveFor(list);
  if (removal && isAsking) {
    const { verb, act, consequence } = removal;
    return (
      <Confirm
        title={`${verb} ${name}?`}
        verb={verb}
        act={() => act().then(leave)}
        onClose={() => setAsking(false)}
      >
        {consequence}
      </Confirm>
    );
  }
  return (
    <Sheet title={name} onClose={leave}>
      {children}
      {removal && (
        <Button tone="bad" onClick={() => setAsking(true)}>
          {removal.offer}
        </Button>
      )}
    </Sheet>
  );
}
