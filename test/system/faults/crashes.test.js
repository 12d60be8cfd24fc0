import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { callGateway } from '../../../connector/control/client.ts';
import { callTool, Homeport, until } from '../../support/homeport.js';
import { OAuthClient } from '../../support/oauth-client.js';
import { procFile, tree } from '../../support/process-tree.js';
import { rounds } from '../../support/scale.js';

const KILLS = rounds(20, 200);
const LIMITS = { callsPerMinute: 1_000_000, approvalsPerHour: 10_000 };

it(`loses no record, connector or child, and repeats no action, in ${KILLS} kills under load`, async () => {
  const pc = await new Homeport({ config: { limits: LIMITS } }).start();
  pc.write('a.txt', 'text');
  const ran = pc.write('ran.txt', '');
  const { code } = await pc.json('pair');
  pc.code = () => code;
  const client = await OAuthClient.registered(pc);
  let tokens = await client.signIn({}, { scopes: ['pc.observe', 'pc.commands', 'pc.control'] });

  let marks = 0;
  const answered = [];
  const approved = new Set();
  /** Each call carries a mark of its own, by which its record is found. */
  async function call(name, argsOf) {
    const mark = `mark${++marks}x`;
    const reply = await callTool(pc.url, tokens.access_token, name, argsOf(mark));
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
      await callGateway(pc.state, 'approve', { id: /approval (\w+)/.exec(text)[1] });
    },
    async () => {
      const renewed = await client.refresh(tokens.refresh_token);
      expect(renewed.status).toBe(200);
      tokens = renewed;
      await sleep(50);
    },
  ];
  const isAlive = (pid) => /^State:\s+[^Z]/m.test(procFile(`${pid}/status`));
  const withOurHome = () =>
    readdirSync('/proc').filter(
      (pid) => /^\d+$/.test(pid) && procFile(`${pid}/environ`).includes(`HOME=${pc.home}\0`),
    );

  for (const lifeMs of fc.sample(fc.noBias(fc.integer({ min: 0, max: 900 })), KILLS)) {
    let isKilled = false;
    const working = loads.map(async (load) => {
      for (let count = 0; count < 2000 && !isKilled; count++) {
        await load().catch((error) => {
          if (!isKilled) throw error;
        });
      }
    });
    await sleep(lifeMs);
    const family = tree(pc.child.pid);
    isKilled = true;
    await Promise.all([pc.stop('SIGKILL'), ...working]);
    await until(() => !family.some(isAlive) && withOurHome().length === 0);
    await pc.start();
  }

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
}, 1_200_000);
