import { parentPort as gateway } from 'node:worker_threads';
import { verifyInTurns } from '../../../audit/verify.ts';
import { openAudit } from '../../state/database.ts';
import type { ChainQuestion } from './chain-check.ts';

async function answer({ stateFolder, anchor }: ChainQuestion): Promise<void> {
  const stopping = new AbortController();
  gateway?.once('message', () => stopping.abort());
  const db = openAudit(stateFolder);
  gateway?.postMessage(await verifyInTurns(db, anchor, stopping.signal).finally(() => db.close()));
  gateway?.close();
}

// A failure ends the thread, and reaches the gateway as its error.
gateway?.once('message', (question: ChainQuestion) => void answer(question));
