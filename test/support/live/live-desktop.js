// What the live view's test files share: a desktop with the pattern on it, and a browser.
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { XvfbDesktop } from '../desktop/xvfb.js';
import { showPattern } from './pattern.js';
import { launchViewer, SIZE, watch } from './watching.js';

export function useLiveDesktop(size = SIZE) {
  const live = {
    async watch(connector, options) {
      const card = await watch(live.browser, connector, options);
      onTestFinished(() => card.page.close());
      return card;
    },
  };
  beforeAll(async () => {
    live.browser = await launchViewer({ ...process.env });
    live.desktop = await new XvfbDesktop().start(size);
    live.pattern = await showPattern(live.desktop);
  });
  afterAll(async () => {
    await live.browser?.close();
    live.pattern?.close();
    await live.desktop?.close();
  });
  return live;
}
