// Speaks to a desktop helper as the gateway does.
import { cpSync, mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DEFAULT_PROTECTED_WINDOWS, HEARTBEAT_MS, HELPER_FILE } from '../../../desktop-helper/protocol.ts';
import { spawnChild, stopChild } from '../homeport.js';

const HELPER = fileURLToPath(new URL(`../../../dist/${HELPER_FILE}`, import.meta.url));

/** `preload` is the source of a module that runs first. */
export const spawnHelper = (env, { file = HELPER, preload = '' } = {}) =>
  spawnChild(process.execPath, ['--import', `data:text/javascript,${encodeURIComponent(preload)}`, file], {
    env,
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });

/** The helper's file in a copy of the built program, beside only these packages. */
export function helperWithOnly(...packages) {
  const folder = mkdtempSync(join(tmpdir(), 'bare-'));
  const checkout = dirname(dirname(HELPER));
  for (const name of ['dist', 'package.json'])
    cpSync(join(checkout, name), join(folder, name), { recursive: true });
  mkdirSync(join(folder, 'node_modules'));
  for (const name of packages)
    symlinkSync(join(checkout, 'node_modules', name), join(folder, 'node_modules', name));
  return join(folder, 'dist', HELPER_FILE);
}

export class HelperClient {
  /** Why control ended, each time that it did by itself. */
  endings = [];
  #waiting = new Map();
  #lastId = 0;

  /** `child` is a child process with a channel, or anything with its `send` and its events. */
  constructor(child) {
    this.child = child;
    this.heartbeat = setInterval(() => this.ask('ping').catch(() => {}), HEARTBEAT_MS);
    child.on('message', ({ id, result, error, event, reason }) => {
      if (event) this.endings.push(reason);
      else if (error) this.#waiting.get(id).reject(Object.assign(new Error(error.message), error));
      else this.#waiting.get(id).resolve(result);
    });
    child.once('exit', () => {
      clearInterval(this.heartbeat);
      for (const { reject } of this.#waiting.values()) reject(new Error('The helper has gone.'));
    });
  }

  ask(method, params = {}) {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject });
      this.child.send({ id, method, params }, (error) => error && reject(error));
    });
  }

  start(protectedWindows = DEFAULT_PROTECTED_WINDOWS) {
    return this.ask('start', { protectedWindows });
  }

  act(kind, params) {
    return this.ask('act', { kind, ...params });
  }

  click(at, button = 'left', count = 1) {
    return this.act('click', { at, button, count });
  }

  async window(title) {
    return (await this.ask('screen')).windows.find((window) => window.title.includes(title));
  }

  /** The red, green and blue that a screenshot shows at a position on the desktop. */
  async colourAt({ x, y }) {
    const { jpeg } = await this.ask('capture', { area: { x, y, width: 1, height: 1 }, maxBytes: 10_000 });
    const { default: sharp } = await import('sharp');
    return [...(await sharp(Buffer.from(jpeg, 'base64')).raw().toBuffer())];
  }

  async close() {
    clearInterval(this.heartbeat);
    await stopChild(this.child);
  }
}
