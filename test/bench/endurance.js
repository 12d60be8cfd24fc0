// Homeport under a flood of strangers, and under ten minutes of full load.
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startFlood } from '../support/flood.js';
import { OAuthClient } from '../support/oauth-client.js';
import { callsPerSecond } from './load.js';
import { race, row } from './timing.js';

const NOTE = { path: 'endurance/note.txt' };
const SOAK_MINUTES = 10;

export async function flood(pc, server) {
  pc.write(NOTE.path, 'still here\n'.repeat(370));
  const read = async () =>
    (await race({ read: () => server.call('read_file', NOTE) }, /still here/, { samples: 1000 })).read;
  const usual = await read();
  const { code } = await pc.json('pair');
  pc.code = () => code;
  const authorizePath = (await OAuthClient.registered(pc)).authorizeUrl().replace(pc.origin, '');
  const stop = await startFlood(pc.port, authorizePath, 120);
  const during = await read();
  const signIn = async () => (await (await OAuthClient.registered(pc)).signIn()).token_type;
  const signedIn = await race({ Homeport: signIn }, /Bearer/, { samples: 1, warm: 0 });
  await stop();
  row('Read 4 KB during a flood of strangers', { Homeport: during, 'no flood': usual }, 'ms', [
    'at most three times',
    during <= 3 * usual,
  ]);
  row('Sign-in during that flood', signedIn, 'ms');
}

export async function soak(pc, server) {
  pc.write(NOTE.path, 'still here\n'.repeat(370));
  const calls = [
    ['read_file', NOTE, 'still here'],
    ['tail_file', NOTE, 'still here'],
    ['list_directory', { path: 'endurance' }, 'note.txt'],
    ['search_files', { path: 'endurance', pattern: 'still' }, 'still here'],
    ['run_safe_command', { command: 'echo hi' }, 'hi'],
    ['get_pc_status', {}, 'Memory'],
  ];
  const minutes = [];
  for (let minute = 0; minute < SOAK_MINUTES; minute++) {
    let count = 0;
    for (const call of calls) count += 10 * (await callsPerSecond(server, ...call, 10));
    await sleep(500);
    minutes.push({ count, memory: server.memory(), handles: readdirSync(`/proc/${server.pid}/fd`).length });
  }
  // The first minute warms up.
  const [early, late] = [minutes.slice(1, 4), minutes.slice(-3)];
  for (const [what, unit] of [
    ['memory', 'MB'],
    ['handles', 'open'],
  ]) {
    const [before, after] = [early, late].map((some) => Math.max(...some.map((minute) => minute[what])));
    row(
      `64 clients for ten minutes: ${what}, minutes 8 to 10`,
      { Homeport: after, 'minutes 2 to 4': before },
      unit,
      ['within 10%', after <= before * 1.1],
    );
  }
  row(
    'Calls in that time, each checked',
    { Homeport: minutes.reduce((sum, { count }) => sum + count, 0) },
    'calls',
  );
}
