import { useRef, useState } from 'preact/hooks';

export interface Action {
  busy: boolean;
  /** Why the last try failed. */
  failure: string | undefined;
  /** Ignored while the last one runs, so that a double tap acts once. */
  run: (work: () => Promise<unknown>) => void;
}

export const causeOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; failure?: string }>({ busy: false });
  const running = useRef(false);
  const run = (work: () => Promise<unknown>): void => {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    const end = (failure?: string): void => {
      running.current = false;
      setState({ busy: false, failure });
    };
    work().then(
      () => end(),
      (error: unknown) => end(causeOf(error)),
    );
  };
  return { busy: state.busy, failure: state.failure, run };
}
