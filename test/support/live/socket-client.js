// The video socket as a card uses it, with the confirming left to the test.
import { once } from 'node:events';
import { WebSocket } from 'ws';

export async function openSocket({ port }, first, options) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/video`, options);
  const got = { socket, frames: [], notices: [], confirms: false };
  got.closed = new Promise((resolve) => socket.once('close', () => resolve(got)));
  got.confirm = () => socket.send(String(got.notices.findLast(({ mark }) => mark).mark));
  socket.on('message', (data, isBinary) => {
    if (isBinary) return got.frames.push(data);
    got.notices.push(JSON.parse(data));
    return got.confirms && got.notices.at(-1).mark && got.confirm();
  });
  await once(socket, 'open');
  if (first !== undefined) socket.send(typeof first === 'string' ? first : JSON.stringify(first));
  return got;
}
