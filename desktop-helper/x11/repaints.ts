import type { XEvent } from 'x11';
import type { Connection } from './connection.ts';

const ONCE_UNTIL_CLEARED = 3;

/** By the DAMAGE extension, where the server has it. */
export async function watchRepaints(x: Connection, listener: () => void): Promise<(() => void) | undefined> {
  const damage = await x.extension('damage').catch(() => undefined);
  if (!damage) return undefined;
  const id = x.client.AllocID();
  x.client.on('event', ({ name }: XEvent) => name === 'DamageNotify' && listener());
  damage.Create(id, x.root, ONCE_UNTIL_CLEARED);
  return () => damage.Subtract(id, 0, 0);
}
