// The official conformance suite. It has no way to send a token, so a proxy on loopback adds one.
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { spawnChild, startHomeport, until } from '../support/homeport.js';
import { register } from '../support/oauth-client.js';
import { consent } from '../support/sign-in.js';
import { cachedPackages, node24Path } from '../support/system-programs.js';

const SUITE = '@modelcontextprotocol/conformance';
let pc, proxy, suite;

beforeAll(async () => {
  suite = join(
    cachedPackages('conformance-0.2.0-alpha.12', [`${SUITE}@0.2.0-alpha.12`]),
    SUITE,
    'dist/index.js',
  );
  pc = await startHomeport({ config: { mcp: { repairVersionHeader: false } } });
  proxy = createServer((incoming, outgoing) => {
    const headers = [...incoming.rawHeaders, 'authorization', `Bearer ${pc.token}`];
    const relayed = request(pc.url, { method: incoming.method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(relayed.on('error', () => outgoing.destroy()));
    outgoing.on('close', () => relayed.destroy());
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
});
afterAll(() => proxy?.close());

/** Runs one scenario, and returns the ids of its checks by status. */
async function run(args, meanwhile) {
  const results = mkdtempSync(join(pc.root, 'results-'));
  const child = spawnChild(node24Path(), [suite, ...args, '--output-dir', results], { env: pc.env });
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (printed += chunk));
  await Promise.all([once(child, 'exit'), meanwhile?.(() => printed)]);
  const files = readdirSync(results, { recursive: true }).filter((name) => name.endsWith('checks.json'));
  const checks = files.flatMap((name) => JSON.parse(readFileSync(join(results, name), 'utf8')));
  const having = (status) => checks.filter((check) => check.status === status).map(({ id }) => id);
  expect(having('SUCCESS'), printed).not.toEqual([]);
  return having('FAILURE');
}

// The other scenarios need the suite's own test tools, sessions, or features that Homeport does not offer.
it.each([
  ['server-initialize', []],
  ['ping', []],
  ['tools-list', []],
  ['dns-rebinding-protection', []],
  ['http-header-validation', []],
  // These two checks call the suite's own test tool.
  [
    'server-stateless',
    ['sep-2575-server-rejects-undeclared-capability', 'sep-2575-missing-capability-http-400'],
  ],
  // This one lists prompts, which the server does not declare.
  ['caching', ['sep-2549-prompts-list-caching-hints']],
  ['resources-list', []],
  ['tools-call-error', []],
])('passes %s, but for the checks %j', async (scenario, inapplicable) => {
  const url = `http://127.0.0.1:${proxy.address().port}/mcp`;
  expect(await run(['server', '--url', url, '--scenario', scenario])).toEqual(inapplicable);
});

it('passes authorization-server-metadata-endpoint', async () => {
  expect(
    await run(['authorization', '--url', pc.origin, '--scenario', 'authorization-server-metadata-endpoint']),
  ).toEqual([]);
});

it('passes authorization-code-grant', async () => {
  const spare = createServer().listen(0, '127.0.0.1');
  await once(spare, 'listening');
  const { port } = spare.address();
  await once(spare.close(), 'close');
  const { client_id } = await register(pc, { redirect_uris: [`http://127.0.0.1:${port}/callback`] });
  const args = [
    'authorization',
    '--url',
    pc.origin,
    '--client-id',
    client_id,
    '--resource',
    pc.url,
    '--port',
    String(port),
  ];
  const failed = await run(args, async (printed) => {
    const [url] = await until(() => /http:\S+\/authorize\?\S+/.exec(printed()));
    expect((await fetch(await consent(url, (await pc.json('pair')).code))).status).toBe(200);
  });
  expect(failed).toEqual([]);
});
