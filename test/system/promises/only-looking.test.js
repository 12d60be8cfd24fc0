// The system's own account of what the gateway and its children do, taken with strace.
import { once } from 'node:events';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { callsOn, plantSecrets } from '../../support/every-call.js';
import { BIN, rpc, spawnChild, until } from '../../support/homeport.js';
import { debianProgram } from '../../support/system-programs.js';
import { WATCHER_SCOPES } from '../../support/watches.js';

const CHANGES =
  'creat mkdir rmdir rename link symlink unlink truncate chmod chown mknod mkdirat renameat renameat2 linkat symlinkat unlinkat fchmodat fchownat mknodat utimensat';
const TRACED = `open openat openat2 connect sendto sendmsg sendmmsg ${CHANGES}`
  .replace(/\w+/g, '?$&')
  .replaceAll(' ', ',');

function filesBeside(pc, folder = pc.root) {
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    if (path === pc.state) return [];
    const stats = lstatSync(path);
    return [`${path} ${stats.size} ${stats.ctimeMs}`, ...(stats.isDirectory() ? filesBeside(pc, path) : [])];
  });
}

it('with the three ticked scopes, writes nothing outside the state folder and opens no connection', async () => {
  const strace = debianProgram(['strace'], ['strace']);
  const server = createServer((_, response) => response.end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const pc = plantSecrets({});
  const trace = pc.write('.homeport/trace', '');
  const before = filesBeside(pc);
  const flags = ['-f', '-qq', '-y', '-s', '0', '--seccomp-bpf', '-e', `trace=${TRACED}`, '-o', trace];
  const child = spawnChild(strace, [...flags, process.execPath, BIN, 'start', '--port', '0'], {
    env: pc.env,
    cwd: pc.root,
  });
  onTestFinished(() => pc.cli('stop'));
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  [pc.url] = await until(() => /http:\S+\/mcp/.exec(output), 60_000);
  const chat = await pc.connect(WATCHER_SCOPES);

  const calls = callsOn(pc, `http://127.0.0.1:${server.address().port}/`);
  const { result } = await (await rpc(pc.url, chat.token, 'tools/list')).json();
  for (const { name } of result.tools) for (const args of calls[name]) await chat.call(name, args);
  expect(await pc.json('approvals')).toMatchObject([{ tool: 'create_status_watch' }]);
  await Promise.all([once(child, 'exit'), pc.cli('stop')]);

  expect(filesBeside(pc)).toEqual(before);
  const lines = readFileSync(trace, 'utf8').split('\n');
  const changing = new RegExp(`O_WRONLY|O_RDWR|O_CREAT|O_TRUNC|^\\d+ +(${CHANGES.replaceAll(' ', '|')})\\(`);
  const writes = lines.filter((line) => changing.test(line));
  const isOurs = (line) => line.includes(`"${pc.state}`) || line.includes('"/dev/null"');
  expect(writes.some((line) => line.includes('audit.db'))).toBe(true);
  expect.soft(writes.filter((line) => !isOurs(line))).toEqual([]);
  // The C library asks the system's cache for user names.
  const connections = lines.filter((line) => /\bconnect\(|AF_INET/.test(line) && !line.includes('/nscd/'));
  expect(connections.filter((line) => !isOurs(line))).toEqual([]);
});
