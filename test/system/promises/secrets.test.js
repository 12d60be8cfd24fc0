import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { SCOPES } from '../../../policy/scopes.ts';
import { pairDevice } from '../../support/device.js';
import { callsOn, CANARY, plantSecrets, shaped } from '../../support/every-call.js';
import { rpc } from '../../support/homeport.js';
import { startInProcess } from '../../support/in-process.js';
import { startPushService } from '../../support/push-service.js';

it('has calls for every tool that a chat can use, bar the desktop, and for all that the owner can read', async () => {
  const { tools } = (await startInProcess()).gateway.parts.pipeline;
  const reaches = ({ scope, effect }) =>
    scope === 'owner' ? effect === 'reads' : !['pc.desktop', 'agent'].includes(scope);
  const cases = callsOn({ planted: { files: [], sessions: [] } });
  expect(Object.keys(cases).sort()).toEqual(tools.flatMap((tool) => (reaches(tool) ? tool.name : [])).sort());
});

it('lets no planted secret into a result, push, notification, log, record or file of its own', async () => {
  const push = await startPushService();
  const limits = { approvalsWaiting: 20, notificationsPerTenMinutes: 1000 };
  const pc = await plantSecrets({
    limits,
    presence: 'away',
    console: { pushOrigins: [push.origin] },
  }).start();
  const { token } = await pc.connect(SCOPES);
  const phone = await pairDevice(pc, { push });
  const callers = {
    chat: async (name, args) => (await rpc(pc.url, token, 'tools/call', { name, arguments: args })).json(),
    phone: (name, args) => phone.call(name, args),
  };
  const seen = [];
  async function callAll(who, calls) {
    for (const [name, list] of Object.entries(calls)) {
      for (const args of list)
        seen.push([`${who} ${name} ${JSON.stringify(args)}`, JSON.stringify(await callers[who](name, args))]);
    }
  }
  const calls = callsOn(pc, push.origin);
  await callAll('chat', calls);
  // The owner's own actions need no approval, and what they run is bound by no promise.
  const { run_command: _run, stop_process: _stop, ...harmless } = calls;
  await callAll('phone', harmless);
  pc.write('shop/train.log', `ERROR seen by a watch ${shaped('Watch')}\n`);
  await push.saying('seen by a watch');
  const { list_status_watches, read_notifications, get_digest } = calls;
  for (const who of ['chat', 'phone'])
    await callAll(who, { list_status_watches, read_notifications, get_digest });
  await pc.stop();

  seen.push(['pushes', JSON.stringify(push.attempts)], ['output', pc.output]);
  seen.push(['audit', JSON.stringify(await pc.audit())]);
  for (const name of readdirSync(pc.state, { recursive: true })) {
    const path = join(pc.state, name);
    if (statSync(path).isFile()) seen.push([name, readFileSync(path, 'latin1')]);
  }
  const leaks = seen.flatMap(([where, text]) =>
    [...new Set(text.match(new RegExp(`${CANARY}[a-z]*`, 'gi')))].map((secret) =>
      [secret, where].join(' in '),
    ),
  );
  expect.soft(leaks).toEqual([]);
  // The search means something only if the calls were valid, and got as far as the words beside the secrets.
  expect.soft(seen.filter(([, text]) => /"text":"(Bad arguments|Unexpected)/.test(text))).toEqual([]);
  for (const who of ['chat', 'phone']) {
    const all = seen.flatMap(([where, text]) => (where.startsWith(who) ? text : [])).join();
    const places = ['log', 'diff', 'commit', 'service', 'process', 'transcript'];
    expect(places.filter((place) => !new RegExp(`seen.in.a.${place}`).test(all))).toEqual([]);
  }
  console.info(`${seen.length} results and files were searched.`);
});
