import { parentPort } from 'node:worker_threads';
import { errorMessage, Refusal } from '../../../../policy/refusal.ts';
import { work, type Tasks } from './tasks.ts';

export type Answer<Found> = { found: Found } | { failure: string; isRefusal: boolean };

const tasks = work();

async function answer<Name extends keyof Tasks>(request: {
  name: Name;
  given: Tasks[Name]['given'];
}): Promise<Answer<Tasks[Name]['found']>> {
  try {
    return { found: await tasks[request.name](request.given) };
  } catch (error) {
    return { failure: errorMessage(error), isRefusal: error instanceof Refusal };
  }
}

parentPort?.on('message', (request: Parameters<typeof answer>[0]) => {
  void answer(request).then((reply) => parentPort?.postMessage(reply));
});
