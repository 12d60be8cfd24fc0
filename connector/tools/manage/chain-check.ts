import { Worker } from 'node:worker_threads';
import type { Head } from '../../../audit/record.ts';
import type { Fault, Intact } from '../../../audit/verify.ts';
import { Refusal } from '../../../policy/refusal.ts';

const BUNDLE = new URL('chain-check.js', import.meta.url);

export interface ChainQuestion {
  stateFolder: string;
  anchor: Head | undefined;
}

/** Checks the audit log in a thread, since a million records take seconds to hash. */
export async function checkChain(question: ChainQuestion, signal: AbortSignal): Promise<Intact | Fault> {
  const worker = new Worker(BUNDLE, { env: {}, resourceLimits: { maxYoungGenerationSizeMb: 8 } });
  const answered = new Promise<Intact | Fault>((resolve, reject) => {
    worker
      .on('message', resolve)
      .on('error', (error: Error) => reject(error.name === 'Refusal' ? new Refusal(error.message) : error))
      .on('exit', reject)
      .postMessage(question);
  });
  // It is asked to stop, because ending a thread inside SQLite can take the process with it.
  const stop = (): void => worker.postMessage('stop');
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  return answered.finally(() => {
    signal.removeEventListener('abort', stop);
    signal.throwIfAborted();
  });
}
