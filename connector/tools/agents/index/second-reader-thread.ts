import { parentPort } from 'node:worker_threads';
import { Conversation } from '../transcripts/conversation.ts';
import { Reader, type Transcript } from './reading.ts';
import type { Reading } from './second-reader.ts';

parentPort?.once('message', (rollouts: ReadonlyMap<string, string>) => {
  const reader = new Reader(rollouts);
  parentPort?.on('message', (transcript: Transcript) => {
    const conversation = new Conversation(transcript.facts);
    const batches = [...reader.read(transcript, conversation)];
    parentPort?.postMessage({ transcript, memory: conversation.memory, batches } satisfies Reading);
  });
});
