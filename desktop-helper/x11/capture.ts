import { readSync } from 'node:fs';
import type { BackEnd } from '../back-end.ts';
import type { Rect } from '../protocol.ts';
import { ask, type Connection } from './connection.ts';

const Z_PIXMAP = 2;
const ALL_PLANES = 0xffff_ffff;

interface Segment {
  size: number;
  capture: BackEnd['capture'];
  detach(): void;
}

/** The library's own segments would copy each frame once more. */
async function sharedSegment(connection: Connection, size: number): Promise<Segment | undefined> {
  const shm = await connection.extension('shm');
  const { provider } = shm;
  if (!provider) return undefined;
  const [id, memory] = [connection.client.AllocID(), provider.create(size)];
  await ask((reply) => shm.AttachFd(id, memory.fd, false, reply)).catch((error: unknown) => {
    provider.destroy(memory);
    throw error;
  });
  return {
    size,
    async capture({ x, y, width, height }, into) {
      await ask((reply) =>
        shm.GetImage(connection.root, x, y, width, height, ALL_PLANES, Z_PIXMAP, id, 0, reply),
      );
      readSync(memory.fd, into, 0, into.length, 0);
    },
    detach() {
      shm.Detach(id);
      provider.destroy(memory);
    },
  };
}

/** Captures through shared memory where the server allows it, and otherwise through the socket. */
export function screenCapture(connection: Connection): BackEnd['capture'] {
  const { client, root } = connection;
  let segment: Segment | undefined;
  let queue = Promise.resolve();

  async function capture(area: Rect, into: Buffer): Promise<void> {
    if (!segment || segment.size < into.length) {
      segment?.detach();
      segment = await sharedSegment(connection, into.length).catch(() => undefined);
    }
    if (segment) return segment.capture(area, into);
    const { x, y, width, height } = area;
    const { data } = await ask<{ data: Buffer }>((reply) =>
      client.GetImage(Z_PIXMAP, root, x, y, width, height, ALL_PLANES, reply),
    );
    return void data.copy(into);
  }

  // There is one segment, so captures take turns.
  return (area, into) => {
    const done = queue.then(() => capture(area, into));
    queue = done.catch(() => {});
    return done;
  };
}
