import { beforeAll, expect, it } from 'vitest';
import { rpc, startHomeport } from '../../../support/homeport.js';

let pc;
const ask = async (method, params, token = pc.token) => (await rpc(pc.url, token, method, params)).json();
const steps = (count, loss) =>
  Array.from({ length: count }, (_, step) => `step=${step}/9000 loss=${loss(step)}\n`).join('');

beforeAll(async () => {
  pc = await startHomeport({ config: { name: 'studio' } });
});

it('answers in text that stands alone, and gives the card its figures in _meta only', async () => {
  pc.write(
    'runs/train.log',
    steps(3000, (step) => (4 - step / 1000).toFixed(3)),
  );
  const { result } = await ask('tools/call', { name: 'show_dashboard' });
  expect(result.content[0].text).toMatch(
    /^studio .*\nCPU: \d+%, \d+ cores?\nMemory: \d+%, .+\nDisk: .+\n(?:GPU.*\n)*Training is running and improving\. ~\/runs\/train\.log/,
  );
  expect(result.structuredContent).toBeUndefined();
  const { curve } = result._meta.pc.run;
  expect(curve).toMatchObject({ name: 'loss', latest: '1.001', unit: 'step' });
  expect(curve.points).toHaveLength(200);
  for (const { x, y } of curve.points) expect(y).toBeCloseTo(1 - x / 1000, 1);
});

it('says so when the path holds no run, and refuses one outside the shared folders', async () => {
  pc.write('notes.txt', 'milk\n');
  expect((await pc.call('show_dashboard', { path: 'notes.txt' })).text).toMatch(
    /\nNo training run was recognised in ~\/notes\.txt\.$/,
  );
  expect((await pc.call('get_pc_history', { path: '/etc/hostname' })).text).toMatch(
    /outside the shared folders/,
  );
});

it('serves the card to connectors that hold its scope, also under the URI of an earlier version', async () => {
  const { tools } = (await ask('tools/list')).result;
  const ui = Object.fromEntries(tools.flatMap(({ name, _meta }) => (_meta.ui ? [[name, _meta.ui]] : [])));
  expect(ui).toEqual({
    show_dashboard: { resourceUri: expect.stringMatching(/^ui:\/\/homeport\/dashboard\//) },
    get_pc_history: { visibility: ['app'] },
  });
  const uri = 'ui://homeport/dashboard/0.0.1.html';
  expect((await ask('resources/read', { uri })).result.contents).toMatchObject([
    { uri, mimeType: 'text/html;profile=mcp-app', _meta: { ui: { csp: { connectDomains: [] } } } },
  ]);
  const other = await pc.connect(['pc.notify']);
  expect((await ask('resources/list', {}, other.token)).result.resources).toEqual([]);
  expect((await ask('resources/read', { uri }, other.token)).error.message).toMatch(/not found/i);
});
