import type { FunctionComponent, VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { Observable, useValue } from '../link/observable.ts';
import { Button } from '../parts/button.tsx';
import { Empty } from '../parts/notice.tsx';

export function Broken({ children }: { children: string }): VNode {
  return (
    <Empty
      icon="alert"
      tone="bad"
      title="This screen cannot be shown"
      action={
        <Button tone="accent" onClick={() => location.reload()}>
          Reload
        </Button>
      }
    >
      {children}
    </Empty>
  );
}

/** A component whose code is fetched when it is first shown. */
export function lazy<Props extends object>(
  load: () => Promise<FunctionComponent<Props>>,
): FunctionComponent<Props> {
  const code = new Observable<{ Loaded?: FunctionComponent<Props>; failed?: true }>({});
  return (props) => {
    const { Loaded, failed } = useValue(code);
    useLayoutEffect(() => {
      if (!Loaded)
        load().then(
          (found) => code.set({ Loaded: found }),
          () => code.set({ failed: true }),
        );
    }, []);
    if (Loaded) return <Loaded {...props} />;
    return failed ? <Broken>Homeport was updated, or the PC cannot be reached.</Broken> : null;
  };
}
