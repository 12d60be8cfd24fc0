// Makes the pictures of docs/console-screens.md from the screens that the system tests walk through.
// Usage: npm run build && node scripts/console-pictures.js
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';

const PHONE = { width: 432, height: 888, radius: 28 };
const DESKTOP = { width: 1280, height: 800, radius: 12 };
const GAP = 24;
const PICTURES = {
  deciding: { frame: PHONE, screens: ['home-360-light', 'command-360-light', 'diff-360-dark'] },
  sessions: { frame: PHONE, screens: ['sessions-360-light', 'session-360-dark', 'usage-360-light'] },
  keeping: { frame: PHONE, screens: ['watches-360-light', 'audit-360-dark', 'access-360-light'] },
  pairing: { frame: PHONE, screens: ['install-360-light', 'pairing-360-dark', 'push-360-light'] },
  desktop: { frame: DESKTOP, screens: ['session-1280-light'] },
};

function framed(path, { width, height, radius }) {
  const box = (style) =>
    Buffer.from(
      `<svg width="${width}" height="${height}"><rect width="${width}" height="${height}" rx="${radius}" ${style}/></svg>`,
    );
  const edge = box('fill="none" stroke="#8893a0" stroke-width="3"');
  return sharp(path)
    .resize(width, height)
    .ensureAlpha()
    .composite([{ input: edge }, { input: box(''), blend: 'dest-in' }])
    .toBuffer();
}

const folder = mkdtempSync(join(tmpdir(), 'pictures-'));
try {
  execFileSync(
    process.execPath,
    ['node_modules/vitest/vitest.mjs', 'run', '--project', 'system', 'console/screens'],
    {
      env: { ...process.env, HOMEPORT_TEST_SCREENSHOTS: folder },
      stdio: 'inherit',
    },
  );
  mkdirSync('docs/images', { recursive: true });
  for (const [name, { frame, screens }] of Object.entries(PICTURES)) {
    const inputs = await Promise.all(screens.map((screen) => framed(join(folder, `${screen}.png`), frame)));
    const step = frame.width + GAP;
    await sharp({
      create: { width: step * screens.length - GAP, height: frame.height, channels: 4, background: '#0000' },
    })
      .composite(inputs.map((input, index) => ({ input, left: index * step, top: 0 })))
      .webp({ quality: 82 })
      .toFile(`docs/images/console-${name}.webp`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
