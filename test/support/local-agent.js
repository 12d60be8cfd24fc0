// What a coding agent does to Homeport, without the agent: it runs the hook and speaks to the bridge.
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { callGateway } from '../../connector/control/client.ts';
import { BIN, spawnChild, until } from './homeport.js';

/** Starts one of the small entries. `done` gives what it printed. */
export function startEntry(pc, name, input, env) {
  const entry = join(dirname(BIN), `homeport-${name}.cjs`);
  const child = spawnChild(process.execPath, [entry, pc.state], { env: { ...pc.env, ...env } });
  child.stdin.end(JSON.stringify(input));
  return { child, done: Promise.all([text(child.stdout), once(child, 'exit')]).then(([out]) => out.trim()) };
}

/** `opinion` is undefined when the hook has none. */
export function startHook(pc, name, fields, env) {
  const event = { hook_event_name: name, session_id: 'one', cwd: join(pc.home, 'shop'), ...fields };
  const { child, done } = startEntry(pc, 'hook', event, env);
  return { child, opinion: done.then((out) => (out ? JSON.parse(out).hookSpecificOutput : undefined)) };
}

export const bash = (command) => ({ tool_name: 'Bash', tool_input: { command } });

/** The owner's call, without the time that starting the command takes. */
export const asOwner = (pc, tool, args = {}) => callGateway(pc.state, tool, args);

export const waiting = async (pc) => (await asOwner(pc, 'list_approvals')).data;

export const nextApproval = (pc, timeoutMs) => until(async () => (await waiting(pc))[0], timeoutMs);

export const noneWaiting = (pc) => until(async () => (await waiting(pc)).length === 0);

export async function startBridge(pc, ...args) {
  const options = { command: process.execPath, args: [BIN, 'mcp', ...args], env: pc.env, cwd: pc.home };
  const client = new Client({ name: 'agent', version: '1' });
  await client.connect(new StdioClientTransport(options));
  return client;
}
