import type { CallContext } from '../../calls/tool.ts';
import type { DigestItem } from '../../owner/views.ts';

/** One subject's part of the digest. The list of them is in parts.ts. */
export interface DigestSection {
  /** Such as `Agents`. It names the section when it cannot be read. */
  name: string;
  /** The tool whose facts it repeats. A caller who may not use that tool does not get the section. */
  reuses: string;
  /** Only what `context.caller` may see. The digest redacts, shortens and orders the items. */
  read(context: CallContext): readonly DigestItem[] | Promise<readonly DigestItem[]>;
}
