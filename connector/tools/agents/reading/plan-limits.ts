import { readFileSync, statSync } from 'node:fs';
import { ago, duration } from '../../../calls/phrases.ts';
import { claudeLimitsFile } from '../../../state/claude-limits.ts';
import { AGENT_NAMES, type Agent } from '../session.ts';
import type { PlanLimit } from '../transcripts/conversation.ts';
import { fieldsOf, isAmount, parseFields } from '../transcripts/fields.ts';
import type { LimitRow } from './data.ts';

const WEEK_MINUTES = 10_080;

/** Claude Code tells only its status line, which saves what it hears. */
function claudeLimits(stateFolder: string): PlanLimit[] {
  const path = claudeLimitsFile(stateFolder);
  const at = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  if (at === undefined) return [];
  const saved = parseFields(readFileSync(path, 'utf8'));
  return Object.entries({ five_hour: 300, seven_day: WEEK_MINUTES }).flatMap(([name, minutes]) => {
    const { used_percentage: usedPercent, resets_at: seconds } = fieldsOf(saved?.[name]);
    const resetsAt = isAmount(seconds) ? seconds * 1000 : undefined;
    return isAmount(usedPercent) ? { minutes, usedPercent, resetsAt, at } : [];
  });
}

/** The allowances last reported, but for those that have been reset since. */
export function planLimits(stateFolder: string, codex: readonly PlanLimit[]): LimitRow[] {
  const rows = (agent: Agent, limits: readonly PlanLimit[]): LimitRow[] =>
    limits
      .filter(({ resetsAt, at, minutes }) => (resetsAt ?? at + minutes * 60_000) > Date.now())
      .map(({ minutes, ...limit }) => ({
        agent,
        window:
          minutes === WEEK_MINUTES ? 'weekly' : duration(minutes * 60_000).replace(/^(\d+) h$/, '$1-hour'),
        ...limit,
      }));
  return [...rows('claude', claudeLimits(stateFolder)), ...rows('codex', codex)];
}

export function limitLine({ agent, window, usedPercent, resetsAt, at }: LimitRow): string {
  const reset = resetsAt ? `, resets in ${duration(resetsAt - Date.now())}` : '';
  return `${AGENT_NAMES[agent]} ${window} limit: ${Math.round(usedPercent)}% used${reset} (as of ${ago(at)})`;
}
