import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { extname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { RequestHandler } from 'express';
import { Denial } from './denial.ts';

interface AppFile {
  type: string;
  etag: string;
  plain: Buffer;
  zipped: Buffer;
}

const FOLDER = fileURLToPath(new URL('console', import.meta.url));

/** All at once, so that a page never gets parts of two builds, and no path in a request reaches the disk. */
async function load(): Promise<Map<string, AppFile>> {
  const files = new Map<string, AppFile>();
  for (const name of await readdir(FOLDER, { recursive: true }).catch(() => [])) {
    const type = extname(name);
    if (!type) continue;
    const plain = await readFile(join(FOLDER, name));
    const etag = `W/"${createHash('sha256').update(plain).digest('base64url').slice(0, 22)}"`;
    files.set(`/${name.replaceAll(sep, '/')}`, {
      type,
      etag,
      plain,
      zipped: await promisify(gzip)(plain, { level: 9 }),
    });
  }
  return files;
}

/** The web app. Nothing in it is secret, and any path that names no file is a place in it. */
export function appFiles(): RequestHandler {
  let loaded: Map<string, AppFile> | undefined;
  return async (request, response) => {
    if (!loaded?.has('/index.html')) loaded = await load();
    const file = loaded.get(extname(request.path) ? request.path : '/index.html');
    if (!file) throw new Denial(404, 'Not found.');
    const zips = request.acceptsEncodings('gzip') !== false && file.zipped.length < file.plain.length;
    if (zips) response.set('Content-Encoding', 'gzip');
    response.type(file.type).set({ ETag: file.etag, 'Cache-Control': 'no-cache', Vary: 'Accept-Encoding' });
    response.send(zips ? file.zipped : file.plain);
  };
}
