import type { VNode } from 'preact';
import { Empty } from '../../parts/notice.tsx';
import type { PlaceProps } from '../../shell/place.ts';
import { Conversation } from './conversation.tsx';
import { SessionList } from './list.tsx';
import { Usage } from './usage.tsx';

function detailOf({ id, part }: PlaceProps): VNode {
  if (id === 'usage') return <Usage />;
  if (id) return <Conversation key={`${id}/${part}`} id={id} found={Number(part) || undefined} />;
  return (
    <div class="screen">
      <Empty icon="chat" tone="plain" title="Choose a session">
        Read along as it works, reply, or stop it.
      </Empty>
    </div>
  );
}

/** Side by side on a wide screen, and one at a time on a phone. */
export function Sessions({ id, part }: PlaceProps): VNode {
  return (
    <div class={`split ${id ? 'opened' : ''}`}>
      <SessionList openId={id} />
      {detailOf({ id, part })}
    </div>
  );
}
