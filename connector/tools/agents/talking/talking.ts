import type { Database } from '../../../../audit/schema.ts';
import type { Tool } from '../../../calls/tool.ts';

import { Attachments } from './attachments.ts';
import { Dispatcher, type DispatcherParts } from './dispatcher.ts';
import { talkingTools } from './tools.ts';

export interface Talking {
  tools: Tool[];
  /** Only a running gateway sends. The returned function ends every turn. */
  start(): () => Promise<void>;
}

export function buildTalking(parts: DispatcherParts & { state: Database }): Talking {
  const dispatcher = new Dispatcher(parts);
  const attachments = new Attachments(parts.state, parts.log);
  return {
    tools: talkingTools({ ...parts, dispatcher, attachments }),
    start() {
      dispatcher.open();
      attachments.sweep();
      return () => {
        attachments.close();
        return dispatcher.close();
      };
    },
  };
}
