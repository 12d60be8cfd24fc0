import type { XEvent } from 'x11';
import type { WindowChange } from '../back-end.ts';
import type { Connection } from './connection.ts';

export const SUBSTRUCTURE_NOTIFY = 0x8_0000;

/** An event comes before the reply to any later request, so none is heard after the list that follows it. */
export function watchWindows(
  { client, root }: Connection,
  listener: (change: WindowChange) => void,
): () => void {
  const onEvent = ({ name, wid = 0, wid1 = 0 }: XEvent): void => {
    if (name === 'MapNotify') listener({ kind: 'opened', id: wid });
    if (name === 'UnmapNotify') listener({ kind: 'closed', id: wid });
    if (name === 'CirculateNotify') listener({ kind: 'moved', id: wid });
    if (name === 'ConfigureNotify') listener({ kind: 'moved', id: wid1 });
  };
  client.on('event', onEvent).ChangeWindowAttributes(root, { eventMask: SUBSTRUCTURE_NOTIFY });
  return () => void client.off('event', onEvent);
}
