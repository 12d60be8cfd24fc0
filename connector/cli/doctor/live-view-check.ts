import * as z from 'zod';
import { ok, skipped, warning } from '../../tunnel/finding.ts';
import { ownerCall } from '../owner-call.ts';
import type { Check } from './check.ts';
import { isDesktopGranted } from './desktop-check.ts';

const statusSchema = z.object({ detail: z.string(), remedy: z.string().optional(), encodes: z.boolean() });

export const liveStatus = async (): Promise<z.output<typeof statusSchema>> =>
  statusSchema.parse((await ownerCall('live_view_status')).data);

export const liveView: Check = {
  name: 'Live view',
  async run() {
    if (!(await isDesktopGranted())) return skipped('No connector may control the desktop.');
    const { detail, remedy } = await liveStatus();
    return remedy ? warning(detail, remedy) : ok(detail);
  },
};
