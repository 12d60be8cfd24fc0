// A paired device without a browser: the page's own client, with a passkey in software.
import { once } from 'node:events';
import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { ConsoleClient } from '../../connector/console/client.ts';
import { ROUTES } from '../../connector/console/protocol.ts';
import { until } from './homeport.js';
import { Passkey } from './passkey.js';

export class Device {
  /** Every request that it has sent, as `send` takes it. */
  sent = [];

  /** It dials `port` on loopback whatever the `url`. With `peer`, requests look as Tailscale Serve passes them on. */
  constructor(url, { port = new URL(url).port, peer } = {}) {
    this.port = port;
    this.headers = { host: new URL(url).host, origin: url, ...(peer && { 'x-forwarded-for': peer }) };
    this.passkey = new Passkey(url);
    this.client = new ConsoleClient({
      origin: '',
      fetch: (path, init) => this.send(path, init),
      createPasskey: async (options) => this.passkey.create(options),
      usePasskey: async (options) => this.passkey.get(options),
    });
  }

  get id() {
    return this.client.identity.id;
  }

  /** Not fetch, which will not set Host. */
  async send(path, { method = 'GET', headers, body } = {}) {
    this.sent.push([path, { method, headers, body }]);
    const options = {
      host: '127.0.0.1',
      port: this.port,
      path,
      method,
      headers: { ...this.headers, ...headers },
      agent: false,
    };
    const outgoing = request(options).end(body);
    const [response] = await once(outgoing, 'response');
    outgoing.on('error', () => undefined);
    const bytes = await buffer(response);
    return new Response(bytes.length > 0 ? bytes : null, {
      status: response.statusCode,
      headers: response.headers,
    });
  }

  /** A signed call that has not been sent, as `send` takes it. */
  async signed(tool, args = {}, headers = {}) {
    const [path, body] = [ROUTES.call + tool, JSON.stringify(args)];
    const authorization = await this.client.authorization('POST', path, body);
    return [
      path,
      { method: 'POST', body, headers: { authorization, 'content-type': 'application/json', ...headers } },
    ];
  }

  call(tool, args) {
    return this.client.call(tool, args);
  }

  async data(tool, args) {
    const { isError, text, data } = await this.call(tool, args);
    if (isError) throw new Error(`${tool}: ${text}`);
    return data;
  }

  /** Opens the event socket. `topics` fills as changes come, and `closed` gives the closing code. */
  async listen(authorization) {
    const socket = new WebSocket(`ws://127.0.0.1:${this.port}${ROUTES.events}`, { headers: this.headers });
    const events = {
      socket,
      topics: [],
      ready: false,
      closed: new Promise((resolve) => socket.on('close', resolve)),
    };
    socket.on('message', (message) => {
      const { type, topics = [] } = JSON.parse(message);
      events.ready ||= type === 'ready';
      events.topics.push(...topics);
    });
    await once(socket, 'open');
    socket.send(authorization ?? (await this.client.authorization('GET', ROUTES.events)));
    await Promise.race([events.closed, once(socket, 'message')]);
    events.heard = (topic) => until(() => events.topics.includes(topic));
    return events;
  }
}

/** A browser on the PC itself. With `push`, a push service, it also subscribes. */
export async function pairDevice(pc, { name = 'Test phone', push } = {}) {
  const { url, code } = await pc.json('console', '--local');
  return finishPairing(new Device(url), code, { name, push });
}

export async function finishPairing(device, code, { name = 'Test phone', push } = {}) {
  await device.client.pair(code, name);
  if (push) {
    device.subscription = push.subscribe((await device.client.hello()).pushKey);
    await device.data('set_push', { subscription: device.subscription });
  }
  return device;
}

/** With the console on the same port, which a passkey's origin holds. */
export async function restart(pc, device, signal) {
  await pc.json('config', 'set', 'console.port', String(device.port));
  await pc.stop(signal);
  await pc.start();
}
