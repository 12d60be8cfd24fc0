// The thread that owns the session index. It does one thing at a time, so no answer sees half a reading.
import { setImmediate } from 'node:timers/promises';
import type { MessagePort } from 'node:worker_threads';
import { parentPort } from 'node:worker_threads';
import { Indexer } from './indexer.ts';
import type { FromThread, Question, Questions, Setup, ToThread } from './protocol.ts';
import { search } from './search.ts';
import { Store } from './store.ts';

const SETTLE_MS = 40;
const POLL_MS = 500;
/** How often every file is looked at while the index is in use, in case a change went unreported. */
const SWEEP_MS = 30_000;

type Answers = { [K in keyof Questions]: (ask: Questions[K]['ask']) => Questions[K]['answer'] };

function answersFrom({ catalog: { families }, transcripts }: Indexer): Answers {
  return {
    refresh: () => undefined,
    page({ id, ...range }) {
      const own = families.get(id)?.transcripts[0];
      return own ? transcripts.chunks.page(own.id, own.facts.entries, range) : { entries: [], total: 0 };
    },
    search: (wanted) => search(families.values(), transcripts.chunks, wanted),
    usage(query) {
      const sources = [];
      let limits: Questions['usage']['answer']['limits'] = [];
      for (const { session, transcripts: members } of families.values()) {
        const isWanted = query.folders.has(session.cwd) && (query.id ?? session.id) === session.id;
        for (const { id, facts } of members) {
          if (isWanted) sources.push({ id, session: session.id, cwd: session.cwd });
          // The plan is the account's, whichever session last heard of it.
          if (facts.limits && (facts.limits[0]?.at ?? 0) > (limits[0]?.at ?? 0)) limits = facts.limits;
        }
      }
      return { spent: transcripts.spending.sum(sources, query), limits };
    },
  };
}

function serve(port: MessagePort, { homes, database }: Setup): void {
  const closing = new AbortController();
  const send = (message: FromThread): void => port.postMessage(message);
  const store = new Store(database);
  let queue = Promise.resolve();
  let poll: NodeJS.Timeout | undefined;
  let soon: NodeJS.Timeout | undefined;
  const indexer = new Indexer(store, homes, () => {
    if (poll) soon ??= setTimeout(look, SETTLE_MS);
  });
  const answers = answersFrom(indexer);
  const answer = <K extends keyof Questions>({ kind, ask }: Question<K>): unknown => answers[kind](ask);

  // A failure ends the thread, and the gateway starts another on an empty index.
  function enqueue(work: () => Promise<void>): void {
    queue = queue
      .then(() => (closing.signal.aborted ? undefined : work()))
      .catch((error: unknown) => {
        if (!closing.signal.aborted) throw error;
      });
  }

  async function refresh(maySweep: boolean): Promise<void> {
    const isDue = maySweep && performance.now() - indexer.sweptAt > SWEEP_MS;
    const changes = await indexer.refresh(closing.signal, isDue);
    if (changes) send(changes);
  }

  function look(): void {
    clearTimeout(soon);
    soon = undefined;
    enqueue(() => refresh(true));
  }

  port.on('message', (message: ToThread) => {
    if (message.kind === 'follow') {
      clearInterval(poll);
      poll = message.on ? setInterval(look, POLL_MS) : undefined;
    } else if (message.kind === 'close') {
      closing.abort();
      clearInterval(poll);
      clearTimeout(soon);
      void queue.then(() => [indexer, store, port].forEach((part) => part.close()));
    } else {
      enqueue(async () => {
        if (message.kind === 'refresh' || message.kind === 'page') {
          // Two turns of the loop hear of every write that was done before the question was asked.
          await setImmediate().then(() => setImmediate());
          await refresh(false);
        }
        send({ serial: message.serial, answer: answer(message) });
        if (performance.now() - indexer.sweptAt > SWEEP_MS) soon ??= setTimeout(look, POLL_MS);
      });
    }
  });
}

parentPort?.once('message', (setup: Setup) => parentPort && serve(parentPort, setup));
