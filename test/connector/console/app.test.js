import { existsSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';

const built = (path) => new URL(`../../../dist/console${path}`, import.meta.url);
const named = [...readFileSync(built('/index.html'), 'utf8').matchAll(/(?:src|href)="([^"]+)"/g)].map(
  ([, path]) => path,
);

it('needs under 100 KB of gzipped script for its first screen', () => {
  const scripts = named.filter((path) => path.endsWith('.js'));
  expect(scripts).toContainEqual(expect.stringMatching(/^\/main-/));
  expect(scripts.reduce((sum, path) => sum + gzipSync(readFileSync(built(path))).length, 0)).toBeLessThan(
    100_000,
  );
});

it('ships every file that its page and manifest name, and names none from elsewhere', () => {
  const { icons } = JSON.parse(readFileSync(built('/manifest.webmanifest')));
  expect([...named, ...icons.map(({ src }) => src)].filter((path) => !existsSync(built(path)))).toEqual([]);
});
