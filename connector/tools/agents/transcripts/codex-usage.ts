import type { Conversation, PlanLimit } from './conversation.ts';
import { amountOf, fieldsOf, isAmount, isFields, stringOf, type Fields } from './fields.ts';

/** The least that OpenAI keeps a prompt cached. */
const CACHE_MS = 5 * 60_000;

function spend(key: string, usage: Fields, conversation: Conversation, model?: string): void {
  const { facts, time } = conversation;
  if (!isAmount(usage.input_tokens) || !isAmount(usage.output_tokens)) {
    facts.faults.uncounted += 1;
    return;
  }
  const cacheRead = amountOf(usage.cached_input_tokens);
  const cacheWrite = amountOf(usage.cache_write_input_tokens);
  const input = Math.max(0, usage.input_tokens - cacheRead - cacheWrite);
  const tokens = { input, output: usage.output_tokens, cacheRead, cacheWrite, hourWrite: 0 };
  conversation.spend({ key, time, model: model ?? facts.model ?? 'unknown', ...tokens });
  facts.cacheExpiresAt = time + CACHE_MS;
}

export function readUsageRecord(record: Fields, conversation: Conversation): void {
  const { memory, time } = conversation;
  memory.hasRecords = true;
  const key = stringOf(record.response_id) ?? `${memory.family} ${time}`;
  spend(key, fieldsOf(record.usage), conversation, stringOf(record.model));
}

function limitsOf(limits: Fields, at: number): PlanLimit[] {
  // Some models have an allowance of their own, which is not the plan's.
  if ((limits.limit_id ?? 'codex') !== 'codex') return [];
  return [limits.primary, limits.secondary].filter(isFields).flatMap((limit) => {
    const { used_percent: usedPercent, window_minutes: minutes, resets_at: seconds } = limit;
    if (!isAmount(usedPercent) || !isAmount(minutes)) return [];
    return [{ minutes, usedPercent, resetsAt: isAmount(seconds) ? seconds * 1000 : undefined, at }];
  });
}

export function readTokenCount(event: Fields, conversation: Conversation): void {
  const { facts, memory, time } = conversation;
  const limits = limitsOf(fieldsOf(event.rate_limits), time);
  if (limits.length > 0) facts.limits = limits;
  if (!isFields(event.info)) return;
  const last = fieldsOf(event.info.last_token_usage);
  facts.contextTokens = amountOf(last.total_tokens) || facts.contextTokens;
  facts.contextWindow = amountOf(event.info.model_context_window) || facts.contextWindow;
  if (memory.hasRecords) return;
  // Older versions have only this event. They repeat it, and a fork replays its parent's under new times.
  const total = fieldsOf(event.info.total_token_usage);
  const key = [total.input_tokens, total.cached_input_tokens, total.output_tokens].map(amountOf).join(' ');
  if (key !== memory.lastTotal) spend(`${memory.family} ${key}`, last, conversation);
  memory.lastTotal = key;
}
