import { existsSync, mkdtempSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openState } from '../../../../connector/state/database.ts';
import { Attachments, decoded } from '../../../../connector/tools/agents/talking/attachments.ts';

const folder = () => mkdtempSync(join(tmpdir(), 'files-'));
const FILE = { name: 'note.txt', bytes: Buffer.from('hi') };

test('attachments go after a week, even across a restart, and nothing else goes with them', async () => {
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const [state, tidy, used] = [openState(folder()), folder(), folder()];
  const before = new Attachments(state);
  for (const real of [tidy, used]) await before.store({ real }, [FILE]);
  before.close();
  writeFileSync(join(used, '.agent-attachments', 'mine'), '');

  new Attachments(state).sweep();
  vi.advanceTimersByTime(6 * 86_400_000);
  expect(existsSync(join(tidy, '.agent-attachments'))).toBe(true);
  vi.advanceTimersByTime(2 * 86_400_000);
  expect(readdirSync(tidy)).toEqual([]);
  expect(readdirSync(join(used, '.agent-attachments'))).toEqual(['.gitignore', 'mine']);
});

test('the oldest attachments make room for new ones', async () => {
  const attachments = new Attachments(openState(folder()));
  const [path] = await attachments.store({ real: folder() }, [FILE]);
  attachments.sweep(200 * 2 ** 20);
  expect(existsSync(path)).toBe(false);
});

test('nothing is saved through a link that a project holds', async () => {
  const [real, elsewhere] = [folder(), folder()];
  symlinkSync(elsewhere, join(real, '.agent-attachments'));
  await expect(new Attachments(openState(folder())).store({ real }, [FILE])).rejects.toThrow('is a link');
  expect(readdirSync(elsewhere)).toEqual([]);
});

test('more than 20 MB is refused', () => {
  expect(() => decoded([{ name: 'film', base64: 'A'.repeat(28_000_000) }])).toThrow('20 MB is the most');
});
