import { expect, it, onTestFinished } from 'vitest';
import { startFlood } from '../../support/flood.js';
import { callTool, startHomeport } from '../../support/homeport.js';
import { OAuthClient } from '../../support/oauth-client.js';

it('serves a connector and lets the owner sign in during a flood, which leaves only counts behind', async () => {
  const pc = await startHomeport();
  pc.write('a.txt', 'still here');
  const { code } = await pc.json('pair');
  pc.code = () => code;
  const authorizePath = (await OAuthClient.registered(pc)).authorizeUrl().replace(pc.origin, '');
  const stopFlood = await startFlood(pc.port, authorizePath, 120);
  onTestFinished(stopFlood);

  const { access_token: token } = await (await OAuthClient.registered(pc)).signIn();
  for (let call = 0; call < 200; call++) {
    expect((await callTool(pc.url, token, 'read_file', { path: 'a.txt' })).text).toContain('still here');
  }
  await stopFlood();
  await pc.stop();
  const records = await pc.audit();
  expect(records.filter(({ action }) => action !== 'read_file').length).toBeLessThan(20);
  expect(records.find(({ kind }) => kind === 'noise').args['no token']).toBeGreaterThan(10);
});
