/** A watch as the owner's console and `--json` get it. All text is redacted. */
export interface WatchView {
  id: string;
  type: string;
  name: string;
  /** What it waits for. */
  watching: string;
  state: 'ok' | 'firing' | 'broken' | 'paused' | 'ended';
  /** What the last check saw, or why it cannot run. */
  status: string;
  creator: { kind: 'owner' | 'connector' | 'agent'; id: string; name: string };
  createdAt: string;
  /** The session that its events wake. */
  wake?: string | undefined;
  once: boolean;
  latest?: { time: string; kind: 'fired' | 'recovered' | 'broken'; text: string } | undefined;
}

export interface WatchField {
  name: string;
  about: string;
  kind: 'text' | 'number' | 'boolean' | 'choice';
  choices?: string[] | undefined;
  required: boolean;
  initial?: string | number | boolean | undefined;
}

/** How to create a watch of one type. Only `create_status_watch` takes `type`. */
export interface WatchForm {
  type: string;
  tool: 'create_status_watch' | 'watch_job';
  about: string;
  /** Its type and flags on the command line. */
  example: string;
  fields: WatchField[];
}
