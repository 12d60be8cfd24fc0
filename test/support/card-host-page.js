// The browser's side of card-host.js.
import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';

window.mount = async ({ card, theme, args, result }) => {
  const frame = Object.assign(document.createElement('iframe'), { title: 'Card' });
  frame.sandbox = 'allow-scripts allow-same-origin';
  document.body.append(frame);
  let context = { theme, displayMode: 'inline', availableDisplayModes: ['inline', 'fullscreen'] };
  const bridge = new AppBridge(
    null,
    { name: 'test chat', version: '1' },
    { serverTools: {} },
    { hostContext: context },
  );
  const change = (changes) => {
    context = { ...context, ...changes };
    document.documentElement.style.colorScheme = context.theme;
    frame.className = context.displayMode;
    bridge.setHostContext(context);
  };
  document.documentElement.style.colorScheme = theme;
  window.setTheme = (next) => change({ theme: next });
  bridge.oncalltool = (params) => window.callTool(params);
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height + 2}px`);
  bridge.onrequestdisplaymode = async ({ mode }) => {
    change({ displayMode: mode });
    return { mode };
  };
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.src = card;
  await initialized;
  await bridge.sendToolInput({ arguments: args });
  await bridge.sendToolResult(result);
};
