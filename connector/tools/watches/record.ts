import * as z from 'zod';

const event = z.object({
  kind: z.enum(['fired', 'recovered', 'broken']),
  text: z.string(),
  /** How many sightings it stands for, if more than one. */
  times: z.number().optional(),
  /** `new` is unlike what came before, `repeat` says it again, and `spaced` cannot come often by its nature. */
  pace: z.enum(['new', 'repeat', 'spaced']).optional(),
  /** A job's bad ending. */
  isFailure: z.boolean().optional(),
  /** A page of the console. */
  link: z.string().optional(),
});

const damping = z.object({
  /** Events told lately. It falls again in calm times. */
  told: z.number(),
  toldAt: z.number(),
  lastAt: z.number(),
  held: z.object({ event, times: z.number() }).optional(),
});

export const creatorSchema = z.object({
  kind: z.enum(['connector', 'agent', 'owner']),
  id: z.string(),
  name: z.string(),
  session: z.string().optional(),
});

export const recordSchema = z.object({
  id: z.string(),
  type: z.string(),
  /** The arguments of its type. */
  args: z.record(z.string(), z.unknown()),
  name: z.string().optional(),
  message: z.string().optional(),
  once: z.boolean(),
  wake: z.string().optional(),
  creator: creatorSchema,
  createdAt: z.number(),
  watching: z.string(),
  /** What its type remembers between checks, such as the position in a log. */
  state: z.unknown(),
  status: z.string(),
  isFiring: z.boolean(),
  /** Why it cannot run. */
  broken: z.string().optional(),
  latest: event.extend({ at: z.number() }).optional(),
  damping,
  endedAt: z.number().optional(),
});

export type WatchEvent = z.output<typeof event>;
export type Damping = z.output<typeof damping>;
export type WatchRecord = z.output<typeof recordSchema>;
