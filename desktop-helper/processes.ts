// The helper's file also runs as its two children.
import { type ChildProcess, fork } from 'node:child_process';
import { DesktopError } from './back-end.ts';
import { SILENCE_MS } from './protocol.ts';

export function startChild(role: 'guard' | 'reader'): ChildProcess {
  // Detached, so that whatever ends the helper's process group or job spares the guard.
  const options = { detached: role === 'guard', windowsHide: true, execArgv: [] };
  return fork(process.argv[1] ?? '', [role], { ...options, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
}

/** A parent that has gone is dealt with on `disconnect`. */
export function tellParent(message: object): void {
  process.send?.(message, () => {});
}

/** Answers the gateway's requests. When it goes or falls silent, this stops and exits. */
export function answerParent<R extends { id: number }>(
  answer: (request: R) => Promise<object>,
  stop: () => Promise<void>,
): void {
  function leave(): void {
    setTimeout(() => process.exit(1), 2000);
    void stop().finally(() => process.exit(0));
  }

  const silence = setTimeout(leave, SILENCE_MS);
  process.on('disconnect', leave).on('SIGTERM', leave).on('SIGINT', leave);
  process.on('message', (request: R) => {
    silence.refresh();
    answer(request).then(
      (result) => tellParent({ id: request.id, result }),
      (error: unknown) => {
        const known = error instanceof DesktopError;
        const failure = {
          code: known ? error.code : 'fault',
          message: known ? error.message : String(error),
        };
        tellParent({ id: request.id, error: failure });
      },
    );
  });
}
