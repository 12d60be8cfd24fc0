import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useLink } from './link/hooks.ts';
import { useValue } from './link/observable.ts';
import { lazy } from './shell/lazy.tsx';
import { usePlace } from './shell/place.ts';
import { Shell } from './shell/shell.tsx';

const Pairing = lazy(async () => (await import('./screens/pairing/pairing.tsx')).Pairing);

export function App(): VNode {
  const isUnpaired = useValue(useLink().connection) === 'unpaired';
  const place = usePlace();
  // Pairing goes on after the device is paired, until its test push.
  const [isPairing, setPairing] = useState(false);
  if (isUnpaired && !isPairing) setPairing(true);
  if (!isUnpaired && !isPairing) return <Shell place={place} />;
  return <Pairing linkedCode={/^\/pair\/([\w-]+)$/.exec(place)?.[1]} onDone={() => setPairing(false)} />;
}
