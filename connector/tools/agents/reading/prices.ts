import { join } from 'node:path';
import * as z from 'zod';
import { readEditedJson } from '../../../state/edited-json.ts';
import type { Spent } from '../index/protocol.ts';
import { LIST_PRICES, type Price } from './list-prices.ts';

export const PRICES_FILE = 'prices.json';

const dollars = z.number().min(0).max(100_000);
const ownPrices = z.record(
  z.string(),
  z.strictObject({
    input: dollars,
    output: dollars,
    cacheRead: dollars.optional(),
    cacheWrite: dollars.optional(),
    hourWrite: dollars.optional(),
  }),
);

/** A model's name without its provider, date and window. A different version never takes another's price. */
const plainName = (model: string): string =>
  model
    .replace(/^.*(?:\/|anthropic\.)/, '')
    .replace(/\[.*\]$|-latest$/, '')
    .replace(/[-@]20\d\d-?\d\d-?\d\d(?:-v\d.*)?$|-v\d(?::\d)?$/, '');

/** The built-in prices, under those in the owner's file as it stands now. */
export class Prices {
  readonly #own = new Map<string, Price>();
  readonly #found = new Map<string, Price | undefined>();

  constructor(stateFolder: string) {
    const written = readEditedJson(join(stateFolder, PRICES_FILE), ownPrices).value;
    for (const [model, { input, output, cacheRead = input, cacheWrite = input, hourWrite }] of Object.entries(
      written,
    )) {
      const price = { input, output, cacheRead, cacheWrite, hourWrite: hourWrite ?? cacheWrite };
      this.#own.set(model.trim().toLowerCase(), price);
    }
  }

  /** In US dollars. Undefined for a model with no price. */
  costOf(spent: Spent): number | undefined {
    if (!this.#found.has(spent.model)) this.#found.set(spent.model, this.#priceOf(spent.model.toLowerCase()));
    const price = this.#found.get(spent.model);
    if (!price) return undefined;
    const long = price.long && spent.over >= price.long.over ? price.long : undefined;
    const hourWrite = Math.min(spent.hourWrite, spent.cacheWrite);
    const prompt =
      spent.input * price.input +
      spent.cacheRead * price.cacheRead +
      (spent.cacheWrite - hourWrite) * price.cacheWrite +
      hourWrite * price.hourWrite;
    return (prompt * (long?.inputTimes ?? 1) + spent.output * price.output * (long?.outputTimes ?? 1)) / 1e6;
  }

  #priceOf(model: string): Price | undefined {
    const plain = plainName(model);
    // OpenAI prices a model's Codex edition as the model itself.
    const names = [model, plain, plain.replace(/-codex(?:-max)?$/, '')];
    const listed = (name: string): Price | undefined =>
      Object.hasOwn(LIST_PRICES, name) ? LIST_PRICES[name] : undefined;
    return names.map((name) => this.#own.get(name) ?? listed(name)).find(Boolean);
  }
}
