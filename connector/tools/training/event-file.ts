import { setImmediate } from 'node:timers/promises';
import type { OpenFile } from '../../../policy/open-file.ts';
import { bytesAt } from '../../system/text-file.ts';
import type { Entry } from './entry.ts';
import { type Scalar, scalarsIn } from './event-records.ts';
import { clockMsOf, entryOf, type Field, reportOf } from './fields.ts';
import { leading } from './metric-names.ts';

const WINDOW_BYTES = 512 * 1024;
/** Images and histograms can fill the last window, so a few more are tried. */
const WINDOWS = 8;
const ENOUGH_SCALARS = 1000;
/** More than the record of a scalar takes, so that one on the edge of a window is not lost. */
const OVERLAP = 256;

async function recentScalars(file: OpenFile): Promise<Scalar[]> {
  let scalars: Scalar[] = [];
  for (let index = 0, end = file.size; index < WINDOWS && end > 0; index += 1, end -= WINDOW_BYTES) {
    const start = Math.max(0, end - WINDOW_BYTES);
    scalars = scalarsIn(bytesAt(file, start, end - start + OVERLAP)).concat(scalars);
    if (scalars.length >= ENOUGH_SCALARS) break;
    await setImmediate();
  }
  return scalars;
}

/** The entries at the end of a TensorBoard event file. */
export async function eventEntries(file: OpenFile): Promise<Entry[]> {
  const scalars = await recentScalars(file);
  const tags = new Set(scalars.map(({ tag }) => tag));
  // Each tag may count steps in its own way, so only the leading one's are used.
  const main = leading(tags) ?? scalars[0]?.tag;
  // Keras writes epoch_loss with the epoch, counted from 0, as its step.
  const byEpoch = main?.startsWith('epoch_') === true;
  const entries: Entry[] = [];
  let fields: Field[] = [];
  for (const [index, { tag, value, step, seconds }] of scalars.entries()) {
    fields.push([tag, value]);
    if (tag === main) fields.push(byEpoch ? ['epoch', step + 1] : ['global_step', step]);
    const next = scalars[index + 1];
    if (next?.step === step && !fields.some(([name]) => name === next.tag)) continue;
    entries.push(entryOf({ ...reportOf(fields), clockMs: clockMsOf(seconds) }));
    fields = [];
  }
  return entries;
}
