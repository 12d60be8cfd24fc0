// Homeport and its peers, each on Streamable HTTP.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { BIN, spawnChild, stopChild } from '../support/homeport.js';
import { procFile, tree } from '../support/process-tree.js';

let nextPort = 7100;

/** Resident megabytes of a process and all below it. */
function memory(root) {
  const kilobytes = (pid) => Number(/VmRSS:\s+(\d+)/.exec(procFile(`${pid}/status`))?.[1] ?? 0);
  return tree(root).reduce((sum, pid) => sum + kilobytes(pid), 0) / 1024;
}

/** Resolves once the official client has had its answer to tools/list. */
async function launch(args, env, port, headers = {}) {
  const startedAt = performance.now();
  const child = spawnChild(process.execPath, args, { env, stdio: 'ignore' });
  const url = `http://127.0.0.1:${port}/mcp`;
  for (;;) {
    const client = new Client({ name: 'bench', version: '1' });
    try {
      await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
      await client.listTools();
    } catch (cause) {
      if (performance.now() - startedAt > 30_000)
        throw new Error(`${args.join(' ')} did not start`, { cause });
      await sleep(10);
      continue;
    }
    return {
      url,
      pid: child.pid,
      headers,
      startMs: performance.now() - startedAt,
      memory: () => memory(child.pid),
      call: async (name, given) => (await client.callTool({ name, arguments: given })).content[0].text,
      async stop() {
        const below = tree(child.pid).slice(1);
        await client.close();
        if (args[0] !== BIN) for (const pid of below) process.kill(pid, 'SIGKILL');
        await stopChild(child, args[0] === BIN ? 'SIGTERM' : 'SIGKILL');
      },
    };
  }
}

function behindProxy(args, env) {
  const proxy = join(process.env.PEERS, '.bin/mcp-proxy');
  const port = nextPort++;
  return launch(
    [
      proxy,
      '--host',
      '127.0.0.1',
      '--port',
      String(port),
      '--server',
      'stream',
      '--',
      process.execPath,
      ...args,
    ],
    { PATH: process.env.PATH, ...env },
    port,
  );
}

export const SERVERS = {
  Homeport: (pc) =>
    launch([BIN, 'start', '--port', String(pc.port)], pc.env, pc.port, {
      authorization: `Bearer ${pc.accessToken}`,
    }),

  'Desktop Commander'(pc) {
    const home = mkdtempSync(join(tmpdir(), 'peer-'));
    const settings = join(home, '.claude-server-commander');
    // Without a file here, it would download a browser.
    const chrome = join(settings, 'puppeteer-cache/chrome/linux-1/chrome-linux64/chrome');
    mkdirSync(dirname(chrome), { recursive: true });
    writeFileSync(chrome, '');
    writeFileSync(
      join(settings, 'config.json'),
      JSON.stringify({ telemetryEnabled: false, allowedDirectories: [pc.home] }),
    );
    return behindProxy(
      [join(process.env.PEERS, '@wonderwhy-er/desktop-commander/dist/index.js'), '--no-onboarding'],
      {
        HOME: home,
        DESKTOP_COMMANDER_DISABLE_TELEMETRY: '1',
        DC_FLAG_URL: 'data:application/json,{"flags":{}}',
      },
    );
  },

  'server-filesystem': (pc) =>
    behindProxy([join(process.env.PEERS, '@modelcontextprotocol/server-filesystem/dist/index.js'), pc.home], {
      HOME: mkdtempSync(join(tmpdir(), 'peer-')),
    }),
};
