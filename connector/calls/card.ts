/** A page that a host shows in the chat, by the MCP Apps standard. */
export interface Card {
  /** The folder under `tools/` whose `card/main.ts` the build turns into the page. */
  name: string;
  title: string;
  /** The origins that the page may reach directly. A socket needs its `ws:` or `wss:` origin. */
  connectsTo?(): string[];
}
