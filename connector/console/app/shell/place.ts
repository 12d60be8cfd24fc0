// Where in the app the owner is. It is kept in the address after the #, so the back button works.
import { useLayoutEffect, useState } from 'preact/hooks';

export function go(place: string): void {
  location.hash = place;
}

/** Goes on without leaving this place for the back button to return to. */
export function leaveFor(place: string): void {
  location.replace(`#${place}`);
}

export function usePlace(): string {
  const [place, setPlace] = useState(location.hash);
  useLayoutEffect(() => {
    const onChange = (): void => setPlace(location.hash);
    addEventListener('hashchange', onChange);
    return () => removeEventListener('hashchange', onChange);
  }, []);
  return place.slice(1);
}

export interface PlaceProps {
  /** What follows the screen's name, as in `/approvals/ID`. */
  id: string | undefined;
  /** What follows that, as in `/sessions/ID/ENTRY`. */
  part?: string | undefined;
}
