import { readSync } from 'node:fs';
import { errorCode } from '../../policy/refusal.ts';

/** All of standard input. `process.stdin` would first load Node's streams and sockets, which takes several ms. */
export async function standardInput(): Promise<string> {
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(65_536);
    try {
      const length = readSync(0, chunk);
      if (length === 0) break;
      chunks.push(chunk.subarray(0, length));
    } catch (error) {
      // Windows ends a pipe with an error, and a pipe that does not block may be empty for now.
      if (errorCode(error) === 'EOF') break;
      if (errorCode(error) !== 'EAGAIN') throw error;
      await new Promise((resolve) => setTimeout(resolve, 1));
    }
  }
  return Buffer.concat(chunks).toString();
}
