// The part of a window through which nothing shines.
import type { Extensions } from 'x11';
import type { Rect } from '../protocol.ts';
import { overlap } from '../rectangles.ts';
import { ask, type Connection } from './connection.ts';

const WITH_ALPHA = 32;
const OPAQUE = 0xffff_ffff;

/** `top` is the frame around `client`, and `outer` its geometry. */
export async function solidPart(
  x: Connection,
  shape: Extensions['shape'],
  top: number,
  client: number,
  outer: Rect & { depth: number },
): Promise<Rect | undefined> {
  const isShaped = async (id: number): Promise<boolean> =>
    (await ask<{ boundingShaped: boolean }>((reply) => shape.QueryExtents(id, reply))).boundingShaped;
  const [{ width, height, depth }, { destX, destY }, region, shapedFrame, shaped, ...opacities] =
    await Promise.all([
      x.geometry(client),
      ask<{ destX: number; destY: number }>((reply) =>
        x.client.TranslateCoordinates(client, x.root, 0, 0, reply),
      ),
      x.numbers(client, '_NET_WM_OPAQUE_REGION'),
      isShaped(top),
      isShaped(client),
      x.numbers(top, '_NET_WM_WINDOW_OPACITY'),
      x.numbers(client, '_NET_WM_WINDOW_OPACITY'),
    ]);
  if (shaped || opacities.flat().some((opacity) => opacity !== OPAQUE)) return undefined;
  const inside = { x: destX, y: destY, width, height };
  if (depth !== WITH_ALPHA) return outer.depth === WITH_ALPHA || shapedFrame ? inside : outer;
  const parts = Array.from({ length: region.length >> 2 }, (_, at) => {
    const [left = 0, upper = 0, wide = 0, high = 0] = region.slice(at * 4);
    return { x: destX + left, y: destY + upper, width: wide, height: high };
  });
  const [largest] = parts.toSorted((a, b) => b.width * b.height - a.width * a.height);
  return largest && overlap(largest, inside);
}
