import { isIP } from 'node:net';
import { hostname } from 'node:os';
import * as z from 'zod';
import { DEFAULT_PROTECTED_WINDOWS } from '../../desktop-helper/protocol.ts';
import { stunServer, turnServer } from './ice-servers.ts';

const whole = (min: number, max: number, initial: number, about: string): z.ZodDefault<z.ZodInt> =>
  z.int().min(min).max(max).default(initial).describe(about);

const publicUrl = z.string().transform((typed, context) => {
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  let problem: string | undefined;
  if (url?.protocol !== 'https:') problem = 'must start with https://';
  else if (url.port !== '') problem = 'must use port 443, the only one that claude.ai dials';
  else if (!/^\/(?:mcp\/?)?$/.test(url.pathname) || url.search || url.username)
    problem = 'must be a host with no path';
  if (problem) context.addIssue(problem);
  return url?.origin ?? typed;
});

const host = z
  .string()
  .toLowerCase()
  .regex(/^[a-z0-9-]+(?:\.[a-z0-9-]+)+$/, 'must be a host name, such as example.com');

const resolver = z.string().refine((typed) => {
  const [, address = typed, port = '53'] = /^([\d.]+|\[.+\]):(\d+)$/.exec(typed) ?? [];
  return isIP(address.replace(/^\[(.+)\]$/, '$1')) > 0 && Number(port) > 0 && Number(port) < 65_536;
}, 'must be an IP address, with or without a port');

const pushOrigin = z
  .string()
  .regex(
    /^(?:https:\/\/[a-z0-9.-]+|http:\/\/127\.0\.0\.1)(?::\d+)?$/,
    'must be like https://push.example.com',
  );

function isTimeZone(timeZone: string): boolean {
  try {
    return new Date().toLocaleString('en', { timeZone }) !== '';
  } catch {
    return false;
  }
}

const limits = z.strictObject({
  requestBytes: whole(
    1024,
    2 ** 26,
    4 * 2 ** 20,
    'Largest request on `/mcp`, read only after the token is checked',
  ),
  otherRequestBytes: whole(1024, 2 ** 20, 64 * 1024, 'Largest request on any other route'),
  consoleRequestBytes: whole(
    1024,
    2 ** 27,
    32 * 2 ** 20,
    'Largest call from the console, read only after its signature and passkey are checked',
  ),
  resultBytes: whole(1000, 100_000, 24_000, 'Text in one result'),
  maxResultBytes: whole(1000, 100_000, 100_000, 'The most that a caller can ask for with `maxBytes`'),
  imageCharacters: whole(10_000, 4_000_000, 140_000, 'Base64 characters in one image'),
  answerSeconds: z
    .number()
    .min(0.01)
    .max(600)
    .default(40)
    .describe('Time until a call answers or becomes a job'),
  jobSeconds: whole(1, 86_400, 3600, 'Time until a job is ended'),
  approvalSeconds: whole(1, 86_400, 600, 'Wait for an approval, after which the answer is no'),
  questionSeconds: whole(1, 86_400, 28_800, "Wait for the answer to an agent's question"),
  approvalsWaiting: whole(1, 100, 5, 'Requests that one connector can have waiting for approval'),
  approvalsPerHour: whole(1, 10_000, 30, 'Requests by one connector in an hour that were not approved'),
  notificationsPerTenMinutes: whole(
    1,
    10_000,
    10,
    'Notifications from one connector or agent session in ten minutes',
  ),
  callsPerMinute: whole(1, 100_000_000, 3000, 'Calls by one connector in a minute'),
  callsAtOnce: whole(1, 10_000, 32, 'Calls and jobs that one connector can have running'),
  safeCommandSeconds: whole(1, 3600, 30, 'Time until `run_safe_command` is ended'),
  safeMemoryMb: whole(64, 4096, 256, 'Heap of the process behind `run_safe_command`'),
  safeFileBytes: whole(
    2 ** 16,
    2 ** 26,
    8 * 2 ** 20,
    'Largest file, line or program output that the safe shell takes whole',
  ),
  watches: whole(1, 10_000, 1000, 'Watches in all'),
  watchesPerConnector: whole(1, 10_000, 200, 'Watches of one connector or local agent'),
  wakesPerHour: whole(1, 1000, 12, 'Times that watches may wake one session in an hour'),
  wakesInARow: whole(1, 1000, 20, 'Times that watches may wake one session before someone else speaks to it'),
  agentTurns: whole(1, 64, 4, 'Agent turns that Homeport runs at once'),
  agentQueue: whole(1, 1000, 20, 'Agent turns that one connector can have queued'),
  agentTurnSeconds: whole(1, 604_800, 43_200, 'Time until an agent turn that Homeport runs is ended'),
  coldContextTokens: whole(
    1,
    100_000_000,
    150_000,
    'Context from which a session with a cold cache needs `confirm`',
  ),
  desktopIdleSeconds: whole(1, 3600, 300, 'Time without a desktop call until desktop control ends'),
  takeoverSeconds: whole(1, 86_400, 300, 'Time after you take over in which desktop control needs approval'),
  presenceSeconds: whole(1, 86_400, 300, 'Time after your last input in which you count as at the PC'),
});

export const settingsSchema = z.strictObject({
  name: z
    .string()
    .trim()
    .min(1)
    .max(64)
    .regex(/^\P{Cc}*$/u, 'must be one line')
    .default(hostname)
    .describe('What this PC is called in answers'),
  port: whole(0, 65_535, 7777, 'The port on 127.0.0.1. A change takes a restart'),
  publicUrl: publicUrl.optional().describe('The HTTPS address at which chats reach the gateway'),
  folders: z
    .array(z.string().min(1))
    .default(() => ['~'])
    .describe('The shared folders'),
  presence: z
    .enum(['auto', 'home', 'away'])
    .default('auto')
    .describe('Whether you count as at the PC. `auto` goes by your mouse and keyboard'),
  desktop: z
    .strictObject({
      protect: z
        .array(z.string().trim().min(1).max(200))
        .default(() => [])
        .describe('More [protected windows](desktop.md#protected-windows)'),
      unprotect: z
        .array(z.string().refine((rule) => DEFAULT_PROTECTED_WINDOWS.includes(rule), 'is no built-in rule'))
        .default(() => [])
        .describe('Built-in rules for protected windows to leave out'),
    })
    .prefault({}),
  video: z
    .strictObject({
      webrtc: z
        .boolean()
        .default(true)
        .describe('Let the live card try WebRTC, which opens UDP ports while it is watched'),
      stun: z
        .string()
        .trim()
        .refine((typed) => !typed || stunServer(typed), 'must be HOST or HOST:PORT')
        .default('')
        .describe('A [STUN server](cards.md#stun-and-turn) for the live card, as `HOST:PORT`'),
      turn: z
        .string()
        .trim()
        .refine((typed) => !typed || turnServer(typed), 'must be turn:// and then USER:PASSWORD@HOST:PORT')
        .default('')
        .describe('A [TURN server](cards.md#stun-and-turn) for the live card, with its user and password'),
      longestSide: whole(320, 1920, 1280, "The most pixels along the live video's longer side"),
    })
    .prefault({}),
  console: z
    .strictObject({
      port: whole(
        0,
        65_535,
        0,
        "The console's port on 127.0.0.1, or 0 for the one after `port`. A change takes a restart",
      ),
      pushOrigins: z
        .array(pushOrigin)
        .default(() => [])
        .describe("Push services that a device may use besides Apple's, Google's, Mozilla's and Microsoft's"),
    })
    .prefault({}),
  agents: z
    .strictObject({
      askOnlyDestructive: z
        .array(z.string().regex(/^(?:~|[\\/]|[a-z]:)/i, 'must be a whole path, or start with ~'))
        .default(() => [])
        .describe(
          'Projects whose agent turns [ask only for destructive actions](agents-talking.md#permission-prompts)',
        ),
    })
    .prefault({}),
  oauth: z
    .strictObject({
      trustedHosts: z
        .array(host)
        .default(() => [])
        .describe(
          "Hosts besides ChatGPT's and Claude's that a sign-in may return to or fetch client metadata from",
        ),
      metadataDocuments: z
        .boolean()
        .default(true)
        .describe('Offer client metadata documents. Without them, clients register dynamically'),
    })
    .prefault({}),
  mcp: z
    .strictObject({
      repairVersionHeader: z
        .boolean()
        .default(true)
        .describe('Accept a 2026-07-28 request under a 2025-11-25 header, which some Claude apps send'),
    })
    .prefault({}),
  tunnel: z
    .strictObject({
      checkSeconds: z.number().min(0.01).max(3600).default(60).describe('How often the watchdog looks'),
      resolvers: z
        .array(resolver)
        .min(1)
        .default(() => ['1.1.1.1', '8.8.8.8'])
        .describe('The public DNS servers that `doctor` and `setup` ask for the public URL'),
    })
    .prefault({}),
  watches: z
    .strictObject({
      keepAwake: z.boolean().default(false).describe('Keep the PC awake while a watched job or process runs'),
      agentTurnSeconds: whole(
        0,
        86_400,
        120,
        'Shortest agent turn that the default watch reports. 0 turns that watch off',
      ),
      timeZone: z
        .string()
        .refine((zone) => zone === '' || isTimeZone(zone), 'must be a time zone, such as Europe/Paris')
        .default('')
        .describe("The time zone of schedules, if not the PC's"),
    })
    .prefault({}),
  audit: z
    .strictObject({ retentionDays: whole(1, 36_500, 365, 'Age at which audit records are removed') })
    .prefault({}),
  limits: limits.prefault({}),
});

export type Config = z.output<typeof settingsSchema>;
export type Limits = Config['limits'];
