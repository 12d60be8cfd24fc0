// Made from the tools' own definitions, so that a new one cannot be forgotten.
import { once } from 'node:events';
import { Server } from 'node:http';
import { SignJWT } from 'jose';
import { expect, it, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { Keys, TOKEN_ALGORITHM } from '../../connector/oauth/keys.ts';
import { Turnstile } from '../../connector/turnstile.ts';
import { SCOPES } from '../../policy/scopes.ts';
import { callTool, rpc } from '../support/homeport.js';
import { startInProcess } from '../support/in-process.js';

// The arguments are checked straight after the rights, so this answer shows that a call was let in, and nothing runs.
const ODD = { noSuchArgument: 1 };
const LET_IN = /^Bad arguments\./;

async function start() {
  const pc = await startInProcess();
  const { pipeline, connectors, facts } = pc.gateway.parts;
  /** The names of the tools whose answer matches. */
  const answering = async (pattern, call) => {
    const texts = await Promise.all(
      pipeline.tools.map(({ name }) => call(name).then(({ text }) => text, String)),
    );
    return pipeline.tools.filter((_, index) => pattern.test(texts[index])).map(({ name }) => name);
  };
  return Object.assign(pc, {
    pipeline,
    connectors,
    facts,
    answering,
    names: (test = () => true) => pipeline.tools.filter(test).map(({ name }) => name),
    by: (token) => (name) => callTool(pc.url, token, name, ODD),
  });
}

it('lists and lets in exactly the tools of the scope that a connector holds', async () => {
  const { url, connectors, answering, names, by } = await start();
  for (const scopes of [...SCOPES.map((scope) => [scope]), SCOPES]) {
    const { token } = connectors.issueToken('chat', scopes);
    const own = names(({ scope }) => scope === 'any' || scopes.includes(scope));
    const { result } = await (await rpc(url, token, 'tools/list')).json();
    expect(result.tools.map(({ name }) => name)).toEqual(own);
    const refused = await answering(/needs the pc\.\w+ scope|^There is no tool named/, by(token));
    expect(names().filter((name) => !refused.includes(name))).toEqual(own);
  }
}, 120_000);

it('refuses every tool with no token, or one that is for another audience, expired, revoked or paused', async () => {
  const { origin, url, connectors, facts, answering, names, by } = await start();
  const { id, token } = connectors.issueToken('chat', SCOPES);
  const signed = (audience, expiry) =>
    new SignJWT()
      .setProtectedHeader({ alg: TOKEN_ALGORITHM, typ: 'at+jwt' })
      .setIssuer(origin)
      .setSubject(id)
      .setAudience(audience)
      .setExpirationTime(expiry)
      .sign(new Keys(facts).signing);
  const valid = await signed(url, '1h');
  expect((await by(valid)('get_job')).text).toMatch(LET_IN);

  for (const bad of ['', await signed('https://other.example/mcp', '1h'), await signed(url, '1s ago')]) {
    expect(await answering(/HTTP 401/, by(bad))).toEqual(names());
  }
  connectors.setPaused(true);
  expect(await answering(/^Homeport is paused/, by(token))).toEqual(names());
  connectors.setPaused(false);
  connectors.revoke(id);
  expect(await answering(/HTTP 401/, by(valid))).toEqual(names());
});

it('lets a local agent call only what is meant for it', async () => {
  const { pipeline, answering } = await start();
  const agent = { kind: 'agent', id: 'claude', name: 'Claude Code' };
  expect(await answering(LET_IN, (name) => pipeline.call(agent, name, ODD))).toMatchInlineSnapshot(`
    [
      "notify_user",
      "watch_job",
      "create_status_watch",
      "list_status_watches",
      "remove_status_watch",
      "list_agent_sessions",
      "wake_own_session",
      "request_user_approval",
      "hold_agent_call",
      "relay_agent_prompt",
      "note_typed_prompt",
    ]
  `);
});

it('has no public route but these', async () => {
  const listen = vi.spyOn(Server.prototype, 'listen');
  const { port } = await start();
  const server = listen.mock.contexts.find((each) => each.address()?.port === port);
  listen.mockRestore();
  const routesOf = ({ stack }) =>
    stack.flatMap(({ route, handle }) => {
      if (handle.stack) return routesOf(handle);
      if (!route) return 'a step for every request';
      const methods = Object.keys(route.methods);
      return `${methods.length > 2 ? 'ANY' : methods.join(' ').toUpperCase()} ${[route.path].flat().join(' ')}`;
    });
  const app = server.listeners('request').find(({ router }) => router);
  const listeners = ['request', 'upgrade', 'connect'].map(
    (event) => `${event}: ${server.listenerCount(event)}`,
  );
  expect([...routesOf(app.router), ...listeners]).toMatchInlineSnapshot(`
    [
      "a step for every request",
      "a step for every request",
      "a step for every request",
      "ANY /mcp",
      "GET /healthz",
      "GET /.well-known/oauth-protected-resource /.well-known/oauth-protected-resource/mcp",
      "GET /.well-known/oauth-authorization-server",
      "GET /authorize",
      "GET /authorize/:uid",
      "GET POST /consent/:uid",
      "POST /token",
      "POST /register",
      "POST /revoke",
      "a step for every request",
      "a step for every request",
      "request: 2",
      "upgrade: 1",
      "connect: 0",
    ]
  `);
});

it('opens a socket only at /video, and paces it like every route but /mcp, whatever the token', async () => {
  const { origin, url, connectors } = await start();
  const { token } = connectors.issueToken('chat', SCOPES);
  const headers = { authorization: `Bearer ${token}` };
  const enter = vi.spyOn(Turnstile.prototype, 'enter');
  onTestFinished(() => enter.mockRestore());
  await rpc(url, token, 'tools/list');
  expect(enter).not.toHaveBeenCalled();
  for (const path of ['/authorize', '/token', '/register', '/healthz'])
    await fetch(origin + path, { headers });
  const socket = new WebSocket(`${origin}/video`, { headers });
  await once(socket, 'open');
  socket.terminate();
  expect(enter).toHaveBeenCalledTimes(5);
  await expect(once(new WebSocket(`${origin}/events`), 'open')).rejects.toThrow('404');
});
