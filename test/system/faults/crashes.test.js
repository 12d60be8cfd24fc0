import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ClaudeTranscript } from '../../support/agents/transcripts.js';
import { pairDevice, restart } from '../../support/device.js';
import { callTool, Homeport, until } from '../../support/homeport.js';
import { OAuthClient } from '../../support/oauth-client.js';
import { isAlive, procFile, tree } from '../../support/process-tree.js';
import { startPushService } from '../../support/push-service.js';
import { rounds } from '../../support/scale.js';
import { WATCHER_SCOPES, withWatching } from '../../support/watches.js';

const KILLS = rounds(20, 200);
const LIMITS = { callsPerMinute: 1_000_000, approvalsPerHour: 10_000, notificationsPerTenMinutes: 1000 };

it(`loses no record, event, push, connector or child, and repeats no action or event, in ${KILLS} kills under load`, async () => {
  const push = await startPushService();
  const config = { limits: LIMITS, presence: 'away', console: { pushOrigins: [push.origin] } };
  const pc = withWatching(await new Homeport({ config }).start());
  const phone = await pairDevice(pc, { push });
  await restart(pc, phone);
  const session = new ClaudeTranscript(pc.home, {}).turn('Begin').save();
  pc.write('a.txt', 'text');
  const ran = pc.write('ran.txt', '');
  const { code } = await pc.json('pair');
  pc.code = () => code;
  const client = await OAuthClient.registered(pc);
  let tokens = await client.signIn({}, { scopes: [...WATCHER_SCOPES, 'pc.agents', 'pc.control'] });

  let marks = 0;
  const answered = [];
  const approved = new Set();
  const asChat = (name, args) => callTool(pc.url, tokens.access_token, name, args);
  /** Each call carries a mark of its own, by which its record is found. */
  async function call(name, argsOf, by = asChat) {
    const mark = `mark${++marks}x`;
    const reply = await by(name, argsOf(mark));
    answered.push(mark);
    return { ...reply, mark };
  }
  const loads = [
    () => call('read_file', (mark) => ({ path: `${mark}/../a.txt` })),
    () => call('search_files', (mark) => ({ path: '~', pattern: mark })),
    () => call('run_safe_command', (mark) => ({ command: `echo ${mark}` })),
    async () => {
      const { text, mark } = await call('run_command', (own) => ({
        command: `echo ${own} >> ran.txt; sleep 600`,
      }));
      approved.add(mark);
      await phone.data('approve', { id: /approval (\w+)/.exec(text)[1] });
    },
    () => call('read_file', (mark) => ({ path: `${mark}/../a.txt` }), phone.call.bind(phone)),
    () =>
      call('search_agent_sessions', (mark) => {
        session.turn(mark).save();
        return { query: mark };
      }),
    async () => {
      const renewed = await client.refresh(tokens.refresh_token);
      expect(renewed.status).toBe(200);
      tokens = renewed;
      await sleep(50);
    },
  ];
  const withOurHome = () =>
    readdirSync('/proc').filter(
      (pid) => /^\d+$/.test(pid) && procFile(`${pid}/environ`).includes(`HOME=${pc.home}\0`),
    );

  // Read after each start, since old notifications make room for new ones.
  const stored = new Map();
  async function readNotifications() {
    const { notifications } = await pc.owner('read_notifications', { limit: 500 });
    for (const { id, message } of notifications) stored.set(id, message);
    return [...stored.values()].filter((message) => /^(life|note)\d+:/.test(message));
  }
  const notes = [];

  const lives = fc.sample(fc.noBias(fc.integer({ min: 0, max: 900 })), KILLS);
  for (const [life, lifeMs] of lives.entries()) {
    // A watch of its own for each life, because one that fires often is damped.
    const log = `life${life}.log`;
    await pc.watch({ type: 'log', name: `life${life}`, path: pc.write(log, ''), pattern: 'ERROR' }, asChat);
    let isKilled = false;
    const working = loads.map(async (load) => {
      for (let count = 0; count < 2000 && !isKilled; count++) {
        await load().catch((error) => {
          if (!isKilled) throw error;
        });
      }
    });
    // On a busy machine, most lives end before the first answers. Some must get past them.
    const enough = answered.length + (life % 5 === 0 ? 30 : 0);
    await until(() => answered.length >= enough, 60_000);
    await sleep(lifeMs * (life % 4) * 0.33);
    pc.append(log, 'ERROR before the kill\n');
    const note = `note${life}: sent`;
    const noting = asChat('notify_user', { message: note }).then(
      ({ isError }) => isError || notes.push(note),
      String,
    );
    await sleep(lifeMs * (1 - (life % 4) * 0.33));
    const family = tree(pc.child.pid);
    isKilled = true;
    await Promise.all([pc.stop('SIGKILL'), noting, ...working]);
    pc.append(log, 'ERROR while it is down\n');
    await until(() => !family.some(isAlive) && withOurHome().length === 0);
    await pc.start();
    await readNotifications();
  }

  const eventsByLife = (messages) =>
    lives.map((_, life) =>
      messages
        .filter((message) => message.startsWith(`life${life}:`))
        .reduce((sum, message) => sum + Number(/(\d+) events in all/.exec(message)?.[1] ?? 1), 0),
    );
  await expect
    .poll(async () => eventsByLife(await readNotifications()), { timeout: 70_000 })
    .toEqual(lives.map(() => 2));
  const news = await readNotifications();
  expect(notes.filter((note) => news.filter((message) => message === note).length !== 1)).toEqual([]);
  // A push is sent again if the kill came before its answer was noted, so it arrives at least once.
  const pushesOf = (text) => push.received.filter(({ message }) => message.body === text).length;
  await expect.poll(() => news.filter((text) => pushesOf(text) === 0), { timeout: 30_000 }).toEqual([]);

  const usage = async () => (await asChat('get_agent_usage', { by: 'model' })).text;
  const afterKills = await usage();
  await pc.stop();
  for (const name of readdirSync(pc.state)) if (name.startsWith('sessions.db')) rmSync(join(pc.state, name));
  await pc.start();
  expect(afterKills).toMatch(/^[\d,]+ tokens/);
  expect(await usage()).toEqual(afterKills);

  expect((await client.refresh(tokens.refresh_token)).status).toBe(200);
  expect(await pc.json('approvals')).toEqual([]);
  expect(await pc.json('audit', 'verify')).toMatchObject({ ok: true });
  const records = await pc.audit();
  const marksIn = (some) => new Set(JSON.stringify(some).match(/mark\d+x/g));
  const recorded = marksIn(records);
  expect(answered.length).toBeGreaterThan(KILLS);
  expect(answered.filter((mark) => !recorded.has(mark))).toEqual([]);
  const runs = readFileSync(ran, 'utf8').match(/mark\d+x/g);
  const intents = marksIn(records.filter(({ outcome }) => outcome === 'started'));
  expect(runs).toEqual([...new Set(runs)]);
  expect(runs.filter((mark) => !approved.has(mark) || !intents.has(mark))).toEqual([]);
  console.info(`${answered.length} calls were answered, and ${runs.length} approved commands ran.`);
  console.info(
    `${2 * KILLS} events were told once. Of ${news.length} pushes, ${news.filter((text) => pushesOf(text) > 1).length} came twice.`,
  );
}, 1_800_000);
