// A gateway with a connector that may watch, and the owner's view of what was notified.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { callGateway } from '../../connector/control/client.ts';
import { spawnChild, startHomeport, until } from './homeport.js';

export const WATCHER_SCOPES = ['pc.observe', 'pc.commands', 'pc.notify'];

export function withWatching(pc) {
  /** The data of an owner's call, without the time that starting the command takes. */
  pc.owner = async (tool, args = {}) => {
    const { isError, text, data } = await callGateway(pc.state, tool, args);
    if (isError) throw new Error(`${tool}: ${text}`);
    return data;
  };
  /** The notifications of the watch with this name, oldest first and without the name. */
  pc.told = async (name) =>
    (await pc.owner('read_notifications', { limit: 500 })).notifications
      .filter(({ message }) => message.startsWith(`${name}: `))
      .map(({ message }) => message.slice(name.length + 2))
      .reverse();
  pc.view = async (id) => (await pc.owner('list_status_watches')).find((watch) => watch.id === id);
  const created = async (tool, args, call) => {
    const { text, isError } = await call(tool, args);
    if (isError) throw new Error(text);
    const id = /^Watch (\w+)/.exec(text)?.[1];
    let taken = 0;
    const told = () => pc.told(args.name);
    const next = async (ms) =>
      await until(async () => (await told()).slice(taken).at(0), ms).finally(() => taken++);
    return { id, text, told, next, view: () => pc.view(id) };
  };
  pc.watch = (args, call = pc.call) => created('create_status_watch', args, call);
  pc.watchJob = (args, call = pc.call) => created('watch_job', args, call);
  pc.path = (name) => join(pc.home, name);
  pc.append = (name, content) => appendFileSync(pc.path(name), content);
  /** Runs a shell script in the home folder. Its `read` waits for `child.go()`. */
  pc.script = (script) => {
    const child = spawnChild('/bin/sh', ['-c', script], {
      cwd: pc.home,
      env: pc.env,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    return Object.assign(child, { go: () => child.stdin.write('\n') });
  };
  return pc;
}

export async function startWatching({ config, ...options } = {}) {
  const limits = { notificationsPerTenMinutes: 1000, ...config?.limits };
  return withWatching(
    await startHomeport({ scopes: WATCHER_SCOPES, ...options, config: { ...config, limits } }),
  );
}
