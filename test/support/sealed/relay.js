import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Passes each connection on. Unix sockets cross network namespaces, and ports do not. */
export async function relay(from, to) {
  const server = createServer((near) => {
    const far = connect(to);
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
  });
  await once(server.listen(from), 'listening');
  return server.unref();
}
