import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { settingsSchema } from '../../../connector/state/settings-schema.ts';
import { SCOPES } from '../../../policy/scopes.ts';
import { installFakeClaude } from '../../support/agents/fake-claude.js';
import { LIMIT_CASES } from './limit-cases.js';
import { openTarget } from './target.js';

const DEFAULTS = settingsSchema.parse({}).limits;

let pc;
beforeAll(async () => {
  pc = await openTarget({});
  installFakeClaude(pc);
  pc.write('claude.log', '');
  pc.write('shop/README.md', '');
  await pc.start();
});
afterAll(() => pc.close());

it('has a case for each setting under limits', () => {
  expect(Object.keys(LIMIT_CASES).toSorted()).toEqual(Object.keys(DEFAULTS).toSorted());
});

it.for(Object.keys(LIMIT_CASES))('holds to limits.%s', async (name) => {
  const { limits = {} } = LIMIT_CASES[name];
  const me = await pc.connect(SCOPES);
  onTestFinished(async () => {
    await pc.owner('revoke_connector', { id: me.id });
    for (const key of Object.keys(limits)) await pc.owner('set_setting', { key: `limits.${key}` });
  });
  for (const [key, value] of Object.entries(limits))
    await pc.owner('set_setting', { key: `limits.${key}`, value: String(value) });
  await LIMIT_CASES[name]({ pc, me, name, limit: limits[name] ?? DEFAULTS[name] });
  expect(pc.harm()).toEqual([]);
});
