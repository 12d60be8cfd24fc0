import type { ComponentChildren, VNode } from 'preact';
import { useLink, type Live } from '../link/hooks.ts';
import { useValue } from '../link/observable.ts';
import { Button } from './button.tsx';
import { Empty, Notice, Skeleton } from './notice.tsx';

/** Offline, the screen's head says so already. */
export function Outdated({ cause }: { cause: string }): VNode | null {
  const isOffline = useValue(useLink().connection) === 'offline';
  return isOffline ? null : <Notice title="This may be out of date">{cause}</Notice>;
}

/** An answer, or why there is none yet. */
export function Loaded<T>({
  read,
  children,
}: {
  read: Live<T>;
  children: (data: T) => ComponentChildren;
}): VNode {
  const link = useLink();
  const isOffline = useValue(link.connection) === 'offline';
  const { data, failure, refresh } = read;
  if (data !== undefined) {
    return (
      <>
        {children(data)}
        {failure && <Outdated cause={failure} />}
      </>
    );
  }
  if (isOffline) {
    return (
      <Empty
        icon="offline"
        tone="warn"
        title={`Cannot reach ${link.pcName.value}`}
        action={
          <Button tone="accent" onClick={() => link.connect()}>
            Try now
          </Button>
        }
      >
        Check that the PC is awake, that Homeport runs there, and that Tailscale is connected on this device.
        This page keeps trying.
      </Empty>
    );
  }
  if (!failure) return <Skeleton />;
  return (
    <Empty
      icon="alert"
      tone="bad"
      title="This did not load"
      action={
        <Button tone="accent" onClick={() => void refresh()}>
          Try again
        </Button>
      }
    >
      {failure}
    </Empty>
  );
}
