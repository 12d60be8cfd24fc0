// State folders that earlier versions wrote, by test/support/write-state-fixture.js.
import { createPrivateKey } from 'node:crypto';
import { cpSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { ClaudeTranscript } from '../../support/agents/transcripts.js';
import { withClock } from '../../support/clock.js';
import { Device } from '../../support/device.js';
import { callTool, Homeport } from '../../support/homeport.js';
import { OAuthClient } from '../../support/oauth-client.js';
import { withWatching } from '../../support/watches.js';

/** Starts the built program on a copy, with its clock a day after the folder was written. */
async function open(name) {
  const folder = fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
  const access = JSON.parse(atob(readFileSync(`${folder}/access.base64`, 'utf8')));
  const pc = withWatching(new Homeport());
  cpSync(folder, pc.state, { recursive: true });
  const now = Date.parse(access.head.time) + 86_400_000;
  withClock(pc).set(now);
  await pc.start();

  expect(await pc.owner('get_settings')).toMatchObject({
    name: 'study',
    publicUrl: 'https://pc.example',
    limits: { resultBytes: 12_000 },
  });
  const tokens = await new OAuthClient(pc, access.client).refresh(access.refresh);
  const list = (token) => callTool(pc.url, token, 'list_directory', { path: '~' });
  for (const token of [tokens.access_token, access.token]) expect((await list(token)).isError).toBe(false);
  await expect(list(access.revoked)).rejects.toThrow('HTTP 401');
  expect((await callTool(pc.url, tokens.access_token, 'run_command')).text).toContain('needs the pc.control');
  const { notifications } = await pc.owner('read_notifications');
  expect(notifications.map(({ message }) => message).join()).toContain('script asks for approval');
  const { seq, hash } = access.head;
  expect(await pc.owner('check_audit_chain', { head: { seq, hash } })).toMatchObject({ status: 'intact' });
  return { pc, access, now };
}

it('opens the settings, connectors, notifications and audit log of the first schema', async () => {
  const { pc } = await open('first-schema');
  expect(await pc.owner('list_status_watches')).toEqual([]);
});

it('opens a folder that also has a device, watches, an alias and prices', async () => {
  const { pc, access, now } = await open('with-devices');
  const { id, key, passkey } = access.device;
  const phone = new Device((await pc.owner('create_device_code', { local: true })).url);
  const curve = { name: 'ECDSA', namedCurve: 'P-256' };
  phone.client.identity = { id, key: await crypto.subtle.importKey('jwk', key, curve, false, ['sign']) };
  const keys = { privateKey: createPrivateKey({ key: passkey.key, format: 'jwk' }) };
  Object.assign(phone.passkey, { id: Buffer.from(passkey.id, 'hex'), uses: passkey.uses, keys });
  expect(await phone.data('create_pairing_code')).toHaveProperty('code');

  const watches = await phone.data('list_status_watches');
  expect(watches.map(({ name }) => name).sort()).toEqual(['hourly', 'result']);
  await expect
    .poll(() => pc.told('hourly'), { timeout: 15_000 })
    .toEqual([expect.stringMatching(/^It was due at/)]);

  new ClaudeTranscript(pc.home, { id: access.session, time: now - 60_000, model: 'my-model' })
    .turn('Hello')
    .save();
  expect((await phone.call('get_agent_usage', { id: 'shop' })).text).toContain('$3.25');
});
