import { defineConfig } from 'vitest/config';
import { noteInstallSettings } from './test/support/system-programs.js';

noteInstallSettings();

const shared = {
  setupFiles: ['test/support/scratch-environment.js'],
  testTimeout: 30_000,
  hookTimeout: 60_000,
};

const slow = { ...shared, testTimeout: 180_000, hookTimeout: 600_000 };
// Run by test/system/live/run.js, where there is no network but loopback.
const LIVE = 'test/system/live/*.test.js';

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      { test: { ...shared, name: 'quick', include: ['test/**/*.test.js'], exclude: ['test/system/**'] } },
      { test: { ...slow, name: 'system', include: ['test/system/**/*.test.js'], exclude: [LIVE] } },
      { test: { ...slow, name: 'live', include: [LIVE] } },
    ],
  },
});
