// A push service and the browsers behind it, on loopback. It is written from RFC 8030, 8188, 8291
// and 8292, shares no code with the sender, and answers 400 to whatever breaks them.
import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, verify } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { until } from './homeport.js';

const bytes = (text) => Buffer.from(text, 'base64url');
const hkdf = (key, salt, info, length) => Buffer.from(hkdfSync('sha256', key, salt, info, length));

function demand(condition, rule) {
  if (!condition) throw new Error(rule);
}

/** `keys` is the browser's ECDH pair, and `auth` its secret. */
function decrypt(body, { keys, auth }) {
  const [salt, recordSize, sender, record] = [
    body.subarray(0, 16),
    body.readUInt32BE(16),
    body.subarray(21, 86),
    body.subarray(86),
  ];
  demand(body[20] === 65 && record.length <= recordSize, "one record, with the sender's key as its id");
  const info = Buffer.concat([Buffer.from('WebPush: info\0'), keys.getPublicKey(), sender]);
  const secret = hkdf(keys.computeSecret(sender), auth, info, 32);
  const key = hkdf(secret, salt, 'Content-Encoding: aes128gcm\0', 16);
  const cipher = createDecipheriv('aes-128-gcm', key, hkdf(secret, salt, 'Content-Encoding: nonce\0', 12));
  cipher.setAuthTag(record.subarray(-16));
  const padded = Buffer.concat([cipher.update(record.subarray(0, -16)), cipher.final()]);
  const end = padded.findLastIndex((byte) => byte !== 0);
  demand(padded[end] === 2, 'the last record ends with 0x02');
  return padded.subarray(0, end).toString();
}

function checkSender(authorization, origin, serverKey) {
  const [, head, claims, signature, k] =
    /^vapid t=([\w-]+)\.([\w-]+)\.([\w-]+), ?k=([\w-]+)$/.exec(authorization) ?? [];
  demand(k && k === (serverKey ?? k), 'the key that the subscription is restricted to');
  const [x, y] = [1, 33].map((at) =>
    bytes(k)
      .subarray(at, at + 32)
      .toString('base64url'),
  );
  const key = createPublicKey({ key: { kty: 'EC', crv: 'P-256', x, y }, format: 'jwk' });
  demand(JSON.parse(bytes(head)).alg === 'ES256', 'ES256');
  demand(
    verify('sha256', Buffer.from(`${head}.${claims}`), { key, dsaEncoding: 'ieee-p1363' }, bytes(signature)),
    'a valid signature',
  );
  const { aud, exp, sub } = JSON.parse(bytes(claims));
  const left = exp - Date.now() / 1000;
  demand(aud === origin && left > 0 && left <= 86_400, 'our origin as aud, and exp within 24 hours');
  demand(/^(mailto|https):/.test(sub) && !sub.includes('localhost'), 'a contact');
}

function checkMessage(headers, body) {
  demand(/^\d+$/.test(headers.ttl), 'a TTL');
  demand(['very-low', 'low', 'normal', 'high'].includes(headers.urgency ?? 'normal'), 'a known Urgency');
  demand(/^[\w-]{1,32}$/.test(headers.topic ?? 'none'), 'a Topic of up to 32 URL-safe characters');
  demand(headers['content-encoding'] === 'aes128gcm' && body.length <= 4096, 'aes128gcm, within 4,096 bytes');
}

/**
 * `received` holds `{ message, headers, endpoint }` of each push that it took, and `attempts` those
 * that it turned away too. `answers` are `[status, headers]` to give first; `down` is one to give always.
 */
export async function startPushService() {
  const browsers = new Map();
  const service = { received: [], attempts: [], answers: [], faults: [], down: undefined };
  const server = createServer(async (request, response) => {
    const { headers } = request;
    const endpoint = service.origin + request.url;
    const browser = browsers.get(endpoint);
    try {
      const body = await buffer(request);
      if (!browser) return void response.writeHead(410).end();
      checkSender(headers.authorization, service.origin, browser.serverKey);
      checkMessage(headers, body);
      const push = { message: JSON.parse(decrypt(body, browser)), headers, endpoint, at: Date.now() };
      const [status, more] = service.down ??
        service.answers.shift() ?? [201, { location: `${service.origin}/message` }];
      service.attempts.push(push);
      if (status === 201) service.received.push(push);
      response.writeHead(status, more).end();
    } catch (error) {
      service.faults.push(error.message);
      response.writeHead(400).end();
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  let taken = 0;
  return Object.assign(service, {
    origin: `http://127.0.0.1:${server.address().port}`,
    /** As `PushSubscription.toJSON()` gives it. */
    subscribe(serverKey) {
      const browser = { keys: createECDH('prime256v1'), auth: randomBytes(16), serverKey };
      const endpoint = `${service.origin}/push/${randomBytes(12).toString('base64url')}`;
      const keys = {
        p256dh: browser.keys.generateKeys('base64url'),
        auth: browser.auth.toString('base64url'),
      };
      browsers.set(endpoint, browser);
      return { endpoint, expirationTime: null, keys };
    },
    unsubscribe: ({ endpoint }) => browsers.delete(endpoint),
    /** Each push in turn. */
    async next() {
      await until(() => service.received.length > taken);
      return service.received[taken++];
    },
    /** The first push whose text holds `words`. */
    saying: (words) => until(() => service.received.find(({ message }) => message.body.includes(words))),
    close: () => server.close().closeAllConnections(),
  });
}
