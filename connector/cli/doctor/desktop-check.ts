import * as z from 'zod';
import { ok, skipped, warning } from '../../tunnel/finding.ts';
import { callAsOwner, ownerCall } from '../owner-call.ts';
import type { Check } from './check.ts';

const connectorsSchema = z.array(z.object({ scopes: z.array(z.string()) }));

export async function isDesktopGranted(): Promise<boolean> {
  const connectors = connectorsSchema.parse((await ownerCall('list_connectors')).data);
  return connectors.some(({ scopes }) => scopes.includes('pc.desktop'));
}

export const desktop: Check = {
  name: 'Desktop',
  async run() {
    const { text, isError } = await callAsOwner('desktop_status');
    if (!isError) return ok(text);
    return (await isDesktopGranted())
      ? warning(text, 'Until that changes, start_desktop_control is refused.')
      : skipped(text);
  },
};
