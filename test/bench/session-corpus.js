// Claude Code sessions of about half a megabyte each, the same on every run but for their ids.
// As in real ones, most of the bytes are tool output and request snapshots, and about 4% are conversation.
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { ClaudeTranscript } from '../support/agents/transcripts.js';

export const RARE_WORD = 'quokkaberry';
const DAY = 86_400_000;
const OPENING = 130_000;
const MEAN_BYTES = 500_000;

function randomSource(seed = 7) {
  let state = seed;
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}

/** Stretches of text whose words follow Zipf's law. */
function proseSource(random) {
  const frequent = `the to and of in a is it test file for error build cart price key token deploy "done" () = naïve 請求書`;
  const coined = () =>
    Array.from({ length: 4 + random() * 6 }, () => 'etaoinshrdlucmfwypvbg'[Math.floor(random() * 21)]);
  const words = [...frequent.split(' '), ...Array.from({ length: 30_000 }, () => coined().join(''))];
  const word = () => words[Math.floor(words.length ** random()) - 1] + (random() < 0.08 ? '\n' : ' ');
  const all = Array.from({ length: 1_000_000 }, word).join('');
  return (least, most = least) => {
    const length = least + random() * (most - least);
    const start = Math.floor(random() * (all.length - length));
    return all.slice(start, start + length).trim();
  };
}

/** Writes the sessions, and returns the tokens that they spent, their size and the id of the largest. */
export function writeSessions(home, count) {
  const random = randomSource();
  const prose = proseSource(random);
  const upTo = (most) => 1 + Math.floor(random() * most);
  const spent = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const snapshot = prose(OPENING / 2.2);
  const counted = () => {
    const [input, output, cacheRead, cacheWrite] = [upTo(20), upTo(900), upTo(150_000), upTo(3000)];
    for (const [kind, amount] of Object.entries({ input, output, cacheRead, cacheWrite }))
      spent[kind] += amount;
    const cache = { cache_read_input_tokens: cacheRead, cache_creation_input_tokens: cacheWrite };
    return { usage: { input_tokens: input, output_tokens: output, ...cache } };
  };

  function fill(transcript, size, firstWords) {
    transcript.user(`${prose(40, 400)} ${firstWords}`).attach({ type: 'prompt_snapshot', snapshot });
    transcript.add({ type: 'api-request-shape', snapshot });
    for (;;) {
      for (let calls = upTo(8) - 1; calls > 0 && transcript.bytes < size; calls--) {
        const output = random() < 0.05 ? prose(30_000) : prose(100, 3000);
        transcript.add({ type: 'api-request', params: snapshot.slice(0, 800) });
        transcript.call('Bash', { command: prose(20, 170) }, { says: prose(30, 230), ...counted() });
        transcript.result(output).add({ type: 'api-request-blob', output });
      }
      transcript.reply(prose(200, 1700), counted()).row({ type: 'system', subtype: 'turn_duration' });
      if (transcript.bytes >= size) break;
      transcript.user(prose(40, 440));
    }
    transcript.title(prose(40)).save();
    utimesSync(transcript.path, transcript.time / 1000, transcript.time / 1000);
    return transcript.bytes;
  }

  // A few sessions are ten times the size of most.
  const weights = Array.from({ length: count }, () => Math.exp(2.6 * (random() + random() + random())));
  const scale = (count * (MEAN_BYTES - OPENING)) / weights.reduce((sum, weight) => sum + weight);
  let bytes = 0;
  const sessions = weights.map((weight, index) => {
    const size = OPENING + weight * scale;
    const time = Date.now() - DAY - random() * 27 * DAY;
    const session = new ClaudeTranscript(home, { cwd: join(home, `code/project-${index % 25}`), time });
    const subagentSize = size > 800_000 ? size / 4 : 0;
    bytes += fill(session, size - subagentSize, index % 100 === 0 ? RARE_WORD : '');
    if (subagentSize > 0)
      bytes += fill(new ClaudeTranscript(home, { parent: session, time }), subagentSize, '');
    return session;
  });
  return { spent, bytes, largest: sessions[weights.indexOf(Math.max(...weights))] };
}
