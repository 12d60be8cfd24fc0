import { expect, it, onTestFinished } from 'vitest';
import { HelperClient, helperWithOnly, spawnHelper } from '../support/desktop/helper-client.js';

const on = (value) => `Object.defineProperty(process, 'platform', { value: '${value}' })`;

it.each([
  ['There is no display', {}],
  ['does not work on Wayland', { WAYLAND_DISPLAY: 'wayland-0' }],
  ['no display on this PC', { DISPLAY: 'nonsense' }],
  ['does not work on macOS', {}, { preload: on('darwin') }],
  ['The koffi library is missing', {}, { preload: on('win32'), file: helperWithOnly() }],
])('says "%s", and then captures nothing', async (cause, env, options) => {
  const helper = new HelperClient(spawnHelper(env, options));
  onTestFinished(() => helper.close());
  await expect(helper.start()).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining(cause),
  });
  await expect(helper.ask('capture', { maxBytes: 1e5 })).rejects.toMatchObject({ code: 'ended' });
});
