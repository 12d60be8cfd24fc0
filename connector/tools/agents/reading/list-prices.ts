/** US dollars for a million tokens. `long` holds for a request whose prompt has more tokens than `over`. */
export interface Price {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** For a cache that is kept for an hour. */
  hourWrite: number;
  long?: { over: number; inputTimes: number; outputTimes: number };
}

const price = (input: number, output: number, cacheRead = input / 10, long?: Price['long']): Price => ({
  input,
  output,
  cacheRead,
  cacheWrite: input * 1.25,
  hourWrite: input * 2,
  long,
});

const longGpt = { over: 272_000, inputTimes: 2, outputTimes: 1.5 };

/** The vendors' list prices in January 2027. docs/agents.md says where they are from. */
export const LIST_PRICES: Readonly<Record<string, Price>> = {
  'claude-3-5-haiku': price(0.8, 4),
  'claude-3-5-sonnet': price(3, 15),
  'claude-3-7-sonnet': price(3, 15),
  'claude-fable-5': price(10, 50),
  'claude-fable-5-1': price(10, 50, 0.25),
  'claude-haiku-4-5': price(1, 5),
  'claude-haiku-5-5': price(0.1, 0.5, 0.01, { over: 100_000, inputTimes: 5, outputTimes: 5 }),
  'claude-opus-4': price(15, 75),
  'claude-opus-4-1': price(15, 75),
  'claude-opus-4-5': price(5, 25),
  'claude-opus-4-6': price(5, 25),
  'claude-opus-4-7': price(5, 25),
  'claude-opus-4-8': price(5, 25),
  'claude-opus-5': price(5, 25),
  'claude-opus-5-5': price(4, 20, 0.2),
  'claude-opus-5-6': price(4, 20, 0.2),
  'claude-sonnet-4': price(3, 15),
  'claude-sonnet-4-5': price(3, 15, 0.3, { over: 200_000, inputTimes: 2, outputTimes: 1.5 }),
  'claude-sonnet-4-6': price(3, 15),
  'claude-sonnet-5': price(2, 10),
  'claude-sonnet-5-5': price(2, 10, 0.1),
  'codex-mini': price(1.5, 6, 0.375),
  'gpt-5': price(1.25, 10),
  'gpt-5-mini': price(0.25, 2),
  'gpt-5.1': price(1.25, 10),
  'gpt-5.1-codex-mini': price(0.25, 2),
  'gpt-5.2': price(1.75, 14),
  'gpt-5.3': price(1.75, 14),
  'gpt-5.4': price(2.5, 15, 0.25, longGpt),
  'gpt-5.4-mini': price(0.75, 4.5),
  'gpt-5.5': price(5, 30, 0.5, longGpt),
  'gpt-5.6-luna': price(0.2, 1.2, 0.02, longGpt),
  'gpt-5.6-sol': price(4, 20, 0.4, longGpt),
  'gpt-5.6-terra': price(2, 12, 0.2, longGpt),
  'gpt-6-astra': price(10, 50, 1, longGpt),
  'gpt-6-luna': price(0.1, 0.5, 0.01, longGpt),
  'gpt-6-sol': price(2, 10, 0.2, longGpt),
  'gpt-6.1-sol': price(2, 10, 0.1, longGpt),
  o3: price(2, 8, 0.5),
  'o4-mini': price(1.1, 4.4, 0.275),
};
