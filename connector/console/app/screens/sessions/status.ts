import { count } from '../../../../calls/phrases.ts';
import type { SessionRow } from '../../../../tools/agents/reading/data.ts';
import type { IconName, Tone } from '../../parts/icon.tsx';

export function statusOf({ state, turn }: SessionRow): { name: string; icon: IconName; tone: Tone } {
  if (state === 'working') return { name: 'Working', icon: 'pulse', tone: 'good' };
  if (state === 'waiting') return { name: 'Waiting', icon: 'question', tone: 'warn' };
  if (turn.state === 'failed') return { name: 'Failed', icon: 'alert', tone: 'bad' };
  return state === 'idle'
    ? { name: 'Idle', icon: 'chat', tone: 'accent' }
    : { name: 'Closed', icon: 'chat', tone: 'plain' };
}

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact' });

/** `84K`, `1.2M` */
export const compact = (amount: number): string => COMPACT.format(amount);

export function contextOf({ contextTokens, contextWindow }: SessionRow): string | undefined {
  if (!contextTokens) return undefined;
  return `${compact(contextTokens)}${contextWindow ? ` of ${compact(contextWindow)}` : ''} tokens`;
}

export const tasksOf = ({ tasks }: SessionRow): string | undefined =>
  tasks.length > 0 ? count(tasks.length, 'background task') : undefined;
