import { render } from 'preact';
import { App } from './app.tsx';
import { ChainWatch } from './link/chain-watch.ts';
import { ServicesContext } from './link/hooks.ts';
import { recall } from './link/kept.ts';
import { Link } from './link/link.ts';
import { keepPushAlive, onWorkerNews } from './link/push.ts';
import { causeOf } from './parts/action.ts';
import { Broken } from './shell/lazy.tsx';
import { go } from './shell/place.ts';

async function start(): Promise<void> {
  if (location.pathname !== '/')
    history.replaceState(null, '', `/${location.hash || `#${location.pathname}`}`);
  // Before any wait: a tap that wakes a discarded page is delivered as soon as it has loaded.
  onWorkerNews((news) => news.type === 'tapped' && go(news.link));
  const [identity, pcName] = await Promise.all([recall('identity'), recall('pcName')]);
  const link = new Link(identity, pcName ?? 'your PC');
  link.connect();
  document.addEventListener('visibilitychange', () => link.connect());
  for (const change of ['online', 'offline']) addEventListener(change, () => link.connect());
  keepPushAlive(link);
  render(
    <ServicesContext value={{ link, chain: new ChainWatch(link) }}>
      <App />
    </ServicesContext>,
    document.body,
  );
  // The app works without it, and turning on notifications says what is missing.
  if ('serviceWorker' in navigator) navigator.serviceWorker.register('/sw.js').catch(() => {});
}

start().catch((error: unknown) =>
  render(
    <Broken>{`This browser does not let Homeport keep its key: ${causeOf(error)}`}</Broken>,
    document.body,
  ),
);
