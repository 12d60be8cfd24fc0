// A PC whose every path is hard to quote, for the tests of autostart.
import { once } from 'node:events';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { autostartFor } from '../../connector/cli/autostart/autostart.ts';
import { currentAccount } from '../../connector/state/state-folder.ts';
import { BIN, Homeport } from './homeport.js';

/** Windows allows no double quote in a name. */
const awkwardName = (platform) => `Zoë 李's 100%h $HOME \${PATH} &<a>;${platform === 'win32' ? '' : ' "b"'}`;

export async function listenAnywhere() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { port: server.address().port, close: () => once(server.close(), 'close') };
}

/** A copy of the built program in `folder`. */
function copyProgram(folder) {
  cpSync(dirname(BIN), join(folder, 'dist'), { recursive: true });
  cpSync(join(BIN, '../../package.json'), join(folder, 'package.json'));
  symlinkSync(join(BIN, '../../node_modules'), join(folder, 'node_modules'));
  return join(folder, 'dist', 'homeport.js');
}

export const accountOf = (pc) => currentAccount(pc.env, pc.home);

/** A Homeport with a free port, whose program, Node, state folder and PATH are in an awkward folder. */
export async function awkwardPc(platform, env = {}) {
  const pc = new Homeport({ env });
  const { port, close } = await listenAnywhere();
  await close();
  const folder = join(pc.home, awkwardName(platform));
  mkdirSync(folder);
  symlinkSync(process.execPath, join(folder, 'node'));
  pc.state = join(folder, 'state');
  Object.assign(pc.env, { HOMEPORT_HOME: pc.state, PATH: `${folder}:${pc.env.PATH}` });
  pc.write(join(awkwardName(platform), 'state', 'config.json'), JSON.stringify({ port }));
  const copy = copyProgram(folder);
  const autostart = () => autostartFor(accountOf(pc), { platform, bin: copy });
  return Object.assign(pc, { folder, copy, autostart, port, url: `http://127.0.0.1:${port}/mcp` });
}
