import * as z from 'zod';
import { count, duration } from '../../../calls/phrases.ts';
import { label } from '../../machine/wording.ts';
import { ARGUMENTS, condition, defineWatchType } from '../watch-type.ts';

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

const webAddress = z
  .string()
  .max(2000)
  .refine((typed) => /^https?:\/\//i.test(typed) && URL.canParse(typed), {
    error: 'must be a whole URL that starts with http:// or https://',
    abort: true,
  })
  .transform((typed) => new URL(typed))
  .refine(({ username, password }) => !username && !password, 'must hold no user name or password');

export const httpWatch = defineWatchType({
  name: 'http',
  about: 'A URL fails several times in a row',
  usage: 'url',
  example: '--url http://localhost:3000/health',
  input: {
    url: webAddress.describe('URL'),
    threshold: z.int().min(1).max(100).default(3).describe('Failures in a row'),
    seconds: ARGUMENTS.seconds(30),
  },
  state: z.object({ failures: z.number() }),
  watcher({ url, threshold, seconds }) {
    const name = label(url.href, 200);
    return {
      everyMs: seconds * 1000,
      approval: {
        title: `Watch a URL on ${url.host}`,
        detail: `GET ${url.href}\nevery ${duration(seconds * 1000)}, until the watch is removed. It fires after ${count(threshold, 'failure')} in a row. Only the status and the time taken are reported.`,
        reason: 'A request can carry data away in its URL, or act on a service that trusts this PC',
        staysOnPc: LOOPBACK.test(url.hostname),
      },
      begin: async () => ({
        state: { failures: 0 },
        watching: `${name} to fail ${threshold === 1 ? 'once' : `${threshold} times in a row`}`,
      }),
      async check(before, { signal }) {
        const { isUp, words } = await (await import('../http-status.ts')).httpStatus(url, signal);
        const failures = isUp ? 0 : before.failures + 1;
        const status = isUp
          ? `${name} is up: ${words}.`
          : `${name} has failed ${count(failures, 'time')} in a row: ${words}.`;
        return {
          state: { failures },
          ...condition(before.failures >= threshold, failures >= threshold, status),
        };
      },
    };
  },
});
