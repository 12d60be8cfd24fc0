import type { Segment } from 'x11';
import type { BackEnd } from '../back-end.ts';
import type { Rect } from '../protocol.ts';
import { ask, type Connection } from './connection.ts';

const Z_PIXMAP = 2;
const ALL_PLANES = 0xffff_ffff;

/** Captures through shared memory where the server allows it, and otherwise through the socket. */
export function screenCapture(connection: Connection): BackEnd['capture'] {
  const { client, root } = connection;
  let segment: Segment | undefined;
  let queue = Promise.resolve();

  async function capture({ x, y, width, height }: Rect, into: Buffer): Promise<void> {
    if (!segment || segment.size < into.length) {
      segment?.detach();
      const created = connection
        .extension('shm')
        .then((shm) => ask<Segment>((reply) => shm.createSegment(into.length, reply)));
      segment = await created.catch(() => undefined);
    }
    const shared = segment;
    if (shared) {
      await ask((reply) => shared.getImage(root, x, y, width, height, ALL_PLANES, Z_PIXMAP, 0, reply));
      shared.buffer.copy(into);
    } else {
      const { data } = await ask<{ data: Buffer }>((reply) =>
        client.GetImage(Z_PIXMAP, root, x, y, width, height, ALL_PLANES, reply),
      );
      data.copy(into);
    }
  }

  // There is one segment, so captures take turns.
  return (area, into) => {
    const done = queue.then(() => capture(area, into));
    queue = done.catch(() => {});
    return done;
  };
}
