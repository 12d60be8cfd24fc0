// Strangers who flood a gateway on loopback, from a process of their own that stops by itself.
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { spawnChild, stopChild } from './homeport.js';

const THIS_FILE = fileURLToPath(import.meta.url);
const UPGRADE = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': Buffer.alloc(16).toString('base64'),
};

/** `authorizePath` is a valid start of a sign-in, the costliest thing that a stranger can ask for. */
export async function startFlood(port, authorizePath, seconds) {
  const child = spawnChild(process.execPath, [THIS_FILE, port, authorizePath, seconds], {
    env: {},
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  await once(child.stdout, 'data');
  return () => stopChild(child);
}

async function flood(port, authorizePath, seconds) {
  setTimeout(() => process.exit(), seconds * 1000);
  const agent = new Agent({ keepAlive: true });
  const jwt = ['{"alg":"ES256","typ":"at+jwt"}', '{}', 'x'.repeat(64)].map((part) =>
    Buffer.from(part).toString('base64url'),
  );
  const huge = Buffer.alloc(16 * 2 ** 20, '[');
  const kinds = [
    ['POST', '/mcp', {}, '{}'],
    ['POST', '/mcp', { authorization: `Bearer ${jwt.join('.')}` }, '{}'],
    ['GET', authorizePath],
    ['POST', '/register', {}, JSON.stringify({ redirect_uris: ['http://127.0.0.1:9/'] })],
    ['POST', '/token', { 'content-type': 'application/x-www-form-urlencoded' }, 'grant_type=refresh_token'],
    ['GET', '/nothing'],
    ['GET', '/video', UPGRADE],
    ['POST', '/mcp', {}, huge],
    ['POST', '/register', {}, huge],
  ];
  const ask = (stranger) =>
    new Promise((resolve) => {
      const [method, path, own, body] = kinds[stranger % kinds.length];
      // As the tunnel would name eight senders.
      const headers = {
        'content-type': 'application/json',
        'x-forwarded-for': `192.0.2.${stranger >> 5}`,
        ...own,
      };
      request({ host: '127.0.0.1', port, method, path, headers, agent }, (response) => response.resume())
        .on('error', () => undefined)
        // It shows no ticket, and keeps the socket for as long as it is let.
        .on('upgrade', (_, socket) => socket.on('error', () => undefined).resume())
        .on('close', resolve)
        .end(body);
    });
  const slow = Array.from({ length: 500 }, (_, index) => {
    const socket = connect(port, '127.0.0.1').on('error', () => undefined);
    const bodyFollows = 'Content-Type: application/json\r\nContent-Length: 60000\r\n\r\n';
    socket.write(
      `POST /register HTTP/1.1\r\nHost: 127.0.0.1\r\nX-Forwarded-For: 192.0.2.9\r\n${index % 2 ? bodyFollows : 'X-Slow: '}`,
    );
    return socket;
  });
  setInterval(() => slow.forEach((socket) => socket.write(' ')), 2000);
  for (let stranger = 0; stranger < 256; stranger++) {
    void (async () => {
      for (let count = 0; count < 10_000; count++) await ask(stranger);
    })();
  }
  await sleep(3000);
  console.log('flooding');
}

if (process.argv[1] === THIS_FILE)
  await flood(Number(process.argv[2]), process.argv[3], Number(process.argv[4]));
