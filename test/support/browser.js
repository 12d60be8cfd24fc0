import { join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { chromiumPath } from './system-programs.js';

// The last such list wins, so this one repeats what matters of Playwright's own.
const FEATURES_OFF = [
  'AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying',
  'OptimizationHints,PaintHolding,PreconnectToSearch,ThirdPartyStoragePartitioning',
  // Each window would load these hidden pages, which costs more than the page under test.
  'WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup',
];

/** Chromium with a scratch environment, which can resolve no name but this machine's. */
export function launchBrowser(env, moreArgs = []) {
  const args = [
    '--disable-background-networking',
    '--disable-quic',
    `--disable-features=${FEATURES_OFF.join()}`,
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ...moreArgs,
  ];
  return chromium.launch({ executablePath: chromiumPath(), args, env });
}

/** Saves a picture of a page or a locator, if HOMEPORT_TEST_SCREENSHOTS names a folder. */
export async function keepScreenshot(subject, name, options) {
  const folder = process.env.HOMEPORT_TEST_SCREENSHOTS;
  if (folder) await subject.screenshot({ path: join(folder, `${name}.png`), ...options });
}

/** What axe finds serious in a page or frame. `only` names the rules to run. */
export async function seriousFindings(frame, only) {
  if (!(await frame.evaluate(() => 'axe' in window))) await frame.evaluate(axe.source);
  return frame.evaluate(async (runOnly) => {
    const options = { iframes: false, resultTypes: ['violations'], runOnly };
    const { violations } = await window.axe.run(options);
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .map(({ id, nodes }) => `${id}: ${nodes.map(({ target }) => target).join(', ')}`);
  }, only);
}
