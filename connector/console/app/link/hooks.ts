import { createContext } from 'preact';
import { useContext, useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { ChainWatch } from './chain-watch.ts';
import type { Link } from './link.ts';
import { useValue } from './observable.ts';
import type { Freshness, Read } from './reading.ts';
import type { Args, Data, Tool } from './tools.ts';

export interface Services {
  link: Link;
  chain: ChainWatch;
}

export const ServicesContext = createContext<Services | undefined>(undefined);

export function useServices(): Services {
  const services = useContext(ServicesContext);
  if (!services) throw new Error('This component is outside the app.');
  return services;
}

export const useLink = (): Link => useServices().link;

export interface Live<T> extends Read<T> {
  refresh: () => Promise<void>;
}

/** A tool's answer, kept fresh while it is on screen. `everyMs` is for what changes without an event. */
export function useRead<Name extends Tool>(
  tool: Name,
  args: Args<Name>,
  freshness: Freshness & { everyMs?: number },
): Live<Data<Name>> {
  const link = useLink();
  const reading = link.reading(tool, args, freshness);
  const { everyMs } = freshness;
  // Before this component follows it: an answer that another one follows is fresh already.
  useLayoutEffect(() => {
    if (!reading.isFollowed) void reading.refresh();
  }, [reading]);
  useEffect(() => {
    if (!everyMs) return undefined;
    const timer = setInterval(
      () => !document.hidden && link.connection.value === 'online' && void reading.refresh(),
      everyMs,
    );
    return () => clearInterval(timer);
  }, [reading, everyMs]);
  return { ...useValue(reading), refresh: () => reading.refresh() };
}

/** The PC's time, anew at each interval. */
export function useNow(everyMs: number): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return useLink().now();
}

/** What was typed, once the typing pauses. */
export function useSettled(typed: string): string {
  const [settled, setSettled] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(typed), 250);
    return () => clearTimeout(timer);
  }, [typed]);
  return settled;
}
