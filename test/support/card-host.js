// A chat that shows a card as the real hosts do: the official AppBridge, and the page on another
// origin in a sandbox, under the CSP that its resource declares.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { rpc } from './homeport.js';

const HOST_PAGE = `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Chat</title>
<style>body{margin:0;padding:12px;background:Canvas}iframe{display:block;box-sizing:border-box;width:100%;max-width:720px;height:80px;border:1px solid #8884;border-radius:16px}
iframe.fullscreen{position:fixed;inset:0;max-width:none;height:100%!important;border:0;border-radius:0}</style>
<script type="module" src="/host.js"></script>`;

async function serve(answer) {
  const server = createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return server.unref();
}

/** The policy that the MCP Apps standard tells a host to apply. */
function policyOf(connectDomains) {
  const connect = connectDomains.join(' ') || "'none'";
  return `default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; media-src 'self' data:; connect-src ${connect}`;
}

/**
 * Calls `tool` as the connector `{ url, token }` and shows its card in a Playwright page.
 * `connectDomains` can narrow what the resource declares. `relay(params, forward)` stands between the card and the gateway.
 * Gives the card's frame, the tool's result, the card's own calls and its CSP violations and errors.
 */
export async function showCard(page, { url, token }, tool, options = {}) {
  const { args = {}, theme = 'light', connectDomains = (all) => all } = options;
  const { relay = (params, forward) => forward(params) } = options;
  const ask = async (method, params) => {
    const body = await (await rpc(url, token, method, params)).json();
    if (!body.result) throw new Error(JSON.stringify(body));
    return body.result;
  };
  const { tools } = await ask('tools/list');
  const { resourceUri } = tools.find(({ name }) => name === tool)._meta.ui;
  const [resource] = (await ask('resources/read', { uri: resourceUri })).contents;
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL('card-host-page.js', import.meta.url))],
    bundle: true,
    format: 'esm',
    write: false,
  });

  const servers = await Promise.all([
    serve((request, response) => {
      const isScript = request.url === '/host.js';
      response.setHeader('content-type', isScript ? 'text/javascript' : 'text/html');
      response.end(isScript ? outputFiles[0].text : HOST_PAGE);
    }),
    serve((_request, response) => {
      response.setHeader(
        'content-security-policy',
        policyOf(connectDomains(resource._meta.ui.csp.connectDomains)),
      );
      response.setHeader('content-type', 'text/html').end(resource.text);
    }),
  ]);
  page.on('close', () => servers.forEach((server) => server.close()));
  const [chat, card] = servers.map((server) => `http://127.0.0.1:${server.address().port}/`);

  const calls = [];
  const problems = [];
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.on('pageerror', (error) => problems.push(error.message));
  await page.exposeFunction('callTool', ({ name, arguments: given }) => {
    const params = { name, arguments: given };
    calls.push(params);
    return relay(params, (sent) => ask('tools/call', sent));
  });
  await page.goto(chat);
  const result = options.result ?? (await ask('tools/call', { name: tool, arguments: args }));
  await page.evaluate((given) => window.mount(given), { card, theme, args, result });
  const frame = page.frames().find((each) => each.url() === card);
  return {
    frame,
    result,
    calls,
    problems,
    setTheme: (next) => page.evaluate((to) => window.setTheme(to), next),
  };
}
