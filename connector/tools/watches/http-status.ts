import { request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { isIP } from 'node:net';
import { errorCode } from '../../../policy/refusal.ts';

interface Answer {
  status: number;
  location: string | undefined;
  address: string | undefined;
}

const TIMEOUT_MS = 10_000;
const MOST_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** The body is never read. `address` keeps a name from leading to another machine the second time. */
function ask(url: URL, address: string | undefined, signal: AbortSignal): Promise<Answer> {
  const name = url.hostname.replace(/^\[|\]$/g, '');
  const options = {
    hostname: address ?? name,
    servername: isIP(name) ? '' : name,
    headers: { host: url.host, 'user-agent': 'Homeport watch' },
    agent: false,
    signal,
  };
  return new Promise((resolve, reject) => {
    (url.protocol === 'https:' ? secureRequest : plainRequest)(url, options, (response) => {
      const { statusCode: status = 0, headers, socket } = response;
      resolve({ status, location: headers.location, address: socket.remoteAddress });
      response.destroy();
    })
      .on('error', reject)
      // A server that switches protocols unasked gives neither a response nor an error.
      .on('close', () => reject(new Error('closed')))
      .end();
  });
}

/** Another port is another service, but for the usual step up to HTTPS. */
function isSameHost(from: URL, to: URL): boolean {
  const stepsUp = to.protocol === 'https:' && to.hostname === from.hostname && !from.port && !to.port;
  return (to.origin === from.origin || stepsUp) && !to.username && !to.password;
}

/** Whether a URL answers well, and in words that hold nothing of the server's but its status. */
export async function httpStatus(first: URL, ended: AbortSignal): Promise<{ isUp: boolean; words: string }> {
  const startedAt = performance.now();
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const signal = AbortSignal.any([ended, timeout]);
  try {
    let [url, answer] = [first, await ask(first, undefined, signal)];
    for (let hops = 0; ; hops++) {
      const { status, location = '', address } = answer;
      const words = `status ${status} in ${Math.round(performance.now() - startedAt)} ms`;
      if (!REDIRECTS.has(status) || !location || !URL.canParse(location, url.href))
        return { isUp: status < 400, words };
      const next = new URL(location, url);
      if (!isSameHost(url, next))
        return { isUp: true, words: `${words}, a redirect to another host, which is not followed` };
      if (hops === MOST_REDIRECTS) return { isUp: false, words: `${words}, after too many redirects` };
      [url, answer] = [next, await ask(next, address, signal)];
    }
  } catch (error) {
    ended.throwIfAborted();
    const words = timeout.aborted
      ? `no answer within ${TIMEOUT_MS / 1000} s`
      : `no answer (${errorCode(error) ?? 'closed'})`;
    return { isUp: false, words };
  }
}
