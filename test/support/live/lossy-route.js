// A route between the card and the PC's WebRTC port that loses the PC's packets on request.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';

const CANDIDATE = /^(a=candidate:.* 127\.0\.0\.1 )(\d+)/m;

export async function lossyRoute() {
  const socket = createSocket('udp4');
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  const ports = {};
  let passed = 0;
  const route = {
    losesOneIn: Infinity,
    lost: 0,
    close: () => socket.close(),
    /** For `watch`: it puts this route's port in the PC's answer. */
    relay: async (params, forward) => {
      const result = await forward(params);
      const { answer } = result._meta ?? {};
      if (!answer) return result;
      ports.pc = Number(CANDIDATE.exec(answer)[2]);
      return { ...result, _meta: { answer: answer.replace(CANDIDATE, `$1${socket.address().port}`) } };
    },
  };
  socket.on('message', (packet, { port }) => {
    if (port !== ports.pc) {
      ports.card = port;
      socket.send(packet, ports.pc, '127.0.0.1');
    } else if (++passed % route.losesOneIn === 0) route.lost++;
    else socket.send(packet, ports.card, '127.0.0.1');
  });
  return route;
}
