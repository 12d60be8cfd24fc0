import { readFile } from 'node:fs/promises';
import { ResourceNotFoundError, type ReadResourceResult, type Resource } from '@modelcontextprotocol/server';
import manifest from '../../package.json' with { type: 'json' };
import type { Scope } from '../../policy/scopes.ts';
import type { Card } from '../calls/card.ts';
import type { Tool } from '../calls/tool.ts';

const MIME_TYPE = 'text/html;profile=mcp-app';

const folderOf = (card: Card): string => `ui://homeport/${card.name}/`;
// Hosts cache a page by its URI.
const uriOf = (card: Card): string => `${folderOf(card)}${manifest.version}.html`;

/** The tools' cards as MCP resources. A connector sees the cards of its own tools. */
export class Cards {
  readonly #tools: readonly Tool[];

  constructor(tools: readonly Tool[]) {
    this.#tools = tools.filter((tool) => tool.card);
  }

  metaOf({ card, cardsOnly }: Tool): Record<string, unknown> {
    if (cardsOnly) return { ui: { visibility: ['app'] } };
    return card ? { ui: { resourceUri: uriOf(card) } } : {};
  }

  list(scopes: readonly Scope[]): Resource[] {
    return this.#of(scopes).map((card) => ({
      uri: uriOf(card),
      name: card.name,
      title: card.title,
      mimeType: MIME_TYPE,
    }));
  }

  async read(scopes: readonly Scope[], uri: string): Promise<ReadResourceResult> {
    // Any version gets today's page, because a host keeps its list of tools across an upgrade.
    const card = this.#of(scopes).find((card) => uri.startsWith(folderOf(card)));
    if (!card) throw new ResourceNotFoundError(uri.slice(0, 200));
    const text = await readFile(new URL(`card-${card.name}.html`, import.meta.url), 'utf8');
    const connectDomains = card.connectsTo?.() ?? [];
    const ui = {
      csp: { connectDomains },
      prefersBorder: true,
      availableDisplayModes: ['inline', 'fullscreen'],
    };
    return { contents: [{ uri, mimeType: MIME_TYPE, text, _meta: { ui } }] };
  }

  #of(scopes: readonly Scope[]): Card[] {
    const held = this.#tools.filter((tool) => scopes.some((scope) => scope === tool.scope));
    return [...new Set(held.flatMap(({ card }) => card ?? []))];
  }
}
