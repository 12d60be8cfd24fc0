// The console in Chromium, with a virtual passkey and a push subscription that points at the mock service.
import { until } from '../homeport.js';

export const PHONE = {
  viewport: { width: 360, height: 740 },
  isMobile: true,
  hasTouch: true,
  // Four times the pixels to draw, which only a picture needs.
  deviceScaleFactor: process.env.HOMEPORT_TEST_SCREENSHOTS ? 2 : 1,
};
export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const IPHONE = {
  ...PHONE,
  userAgent:
    'Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 Safari/604.1',
};

const AUTHENTICATOR = {
  protocol: 'ctap2',
  transport: 'internal',
  hasResidentKey: true,
  hasUserVerification: true,
  isUserVerified: true,
};

/** Runs in the page. Chromium's own `subscribe` would contact its maker's push service. */
function subscribeAtMock() {
  PushManager.prototype.getSubscription = async () => {
    const held = JSON.parse(localStorage.getItem('subscription'));
    const unsubscribe = async () => localStorage.removeItem('subscription');
    return held && { endpoint: held.endpoint, toJSON: () => held, unsubscribe };
  };
  PushManager.prototype.subscribe = async function () {
    localStorage.subscription ??= JSON.stringify(await window.mockSubscription());
    return this.getSubscription();
  };
}

class ConsolePage {
  /** Errors of the page, and whatever its content security policy had to stop. */
  faults = [];
  /** Every address that the page or its service worker asked for. */
  requested = [];
  passkeyChecks = 0;
  #devtools;
  #authenticatorId;
  #registrationId;

  async open(browser, device, push) {
    const context = await browser.newContext({
      reducedMotion: 'reduce',
      ...device,
      locale: 'en-US',
      permissions: ['notifications'],
    });
    context.setDefaultTimeout(30_000);
    context.on('request', (request) => this.requested.push(request.url()));
    await context.exposeFunction('mockSubscription', () => push.subscribe());
    await context.addInitScript(subscribeAtMock);
    const page = await context.newPage();
    page.on('pageerror', (error) => this.faults.push(error.message));
    page.on(
      'console',
      (line) => /Content Security Policy/.test(line.text()) && this.faults.push(line.text()),
    );

    const devtools = (this.#devtools = await context.newCDPSession(page));
    devtools.on('WebAuthn.credentialAsserted', () => this.passkeyChecks++);
    devtools.on('ServiceWorker.workerVersionUpdated', ({ versions }) => {
      this.#registrationId ??= versions.find(({ status }) => status === 'activated')?.registrationId;
    });
    await devtools.send('ServiceWorker.enable');
    await devtools.send('WebAuthn.enable');
    const added = await devtools.send('WebAuthn.addVirtualAuthenticator', { options: AUTHENTICATOR });
    this.#authenticatorId = added.authenticatorId;
    return Object.assign(this, { context, page });
  }

  button = (name) => this.page.getByRole('button', { name, exact: typeof name === 'string' });
  field = (name) => this.page.getByLabel(name, { exact: true });
  sees = (text) => this.page.getByText(text).filter({ visible: true }).first().waitFor();
  link = (name) => this.page.getByRole('link', { name }).first();
  tab = (name) => this.page.getByRole('navigation').getByRole('link', { name }).click();
  go = (place) => this.page.evaluate((hash) => (location.hash = hash), place);

  /** Pairs by the link of the QR code, up to the offer of notifications. */
  async pair(link, name) {
    await this.page.goto(link);
    await this.field('Name of this device').fill(name);
    await this.button('Pair with a passkey').click();
    await this.button('Turn on notifications').waitFor();
  }

  /** Whether the passkey recognises its owner. */
  recognises(isUserVerified) {
    return this.#devtools.send('WebAuthn.setUserVerified', {
      authenticatorId: this.#authenticatorId,
      isUserVerified,
    });
  }

  /** The last step of a push service: hands the decrypted message to the service worker. */
  async deliver(message) {
    await this.#devtools.send('ServiceWorker.deliverPushMessage', {
      origin: new URL(this.page.url()).origin,
      registrationId: await this.installed(),
      data: JSON.stringify(message),
    });
  }

  /** As when the app comes back into sight. */
  revisit = () => this.page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));

  installed = () => until(() => this.#registrationId);

  /** Taps the notification that the service worker shows for a push, and returns its words. */
  tap({ tag }) {
    const [worker] = this.context.serviceWorkers();
    return until(() =>
      worker.evaluate(async (wanted) => {
        const [notification] = await self.registration.getNotifications({ tag: wanted });
        if (notification) self.dispatchEvent(new NotificationEvent('notificationclick', { notification }));
        return notification && { title: notification.title, body: notification.body };
      }, tag),
    );
  }
}

export const openConsole = (browser, device, push) => new ConsolePage().open(browser, device, push);

/** A paired device on the Home screen, with no notifications. */
export async function pairedConsole(browser, pc, device, { name = 'Phone', push, link } = {}) {
  const app = await openConsole(browser, device, push);
  await app.pair(link ?? (await pc.json('console', '--local')).link, name);
  await app.button('Not now').click();
  await app.sees('Pause all chats');
  return app;
}
