// A desktop of the test's own: Xvfb, a window manager and a session bus, none of them on the network.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import { spawnChild, stopChild, until } from '../homeport.js';
import { chromiumPath, debianProgram } from '../system-programs.js';
import { realDevices } from './real-devices.js';

const PACKAGES = {
  Xvfb: ['xvfb'],
  openbox: ['openbox', 'fonts-dejavu-core'],
  xfwm4: ['xfwm4'],
  'dbus-daemon': ['dbus'],
  zenity: ['zenity', 'at-spi2-core'],
  xterm: ['xterm'],
  xdotool: ['xdotool', 'libxtst6', 'libxi6'],
  setxkbmap: ['x11-xkb-utils'],
  xrandr: ['x11-xserver-utils'],
  xprop: ['x11-utils'],
  i3lock: ['i3lock'],
  pgrep: ['procps'],
};

export function installDesktopPrograms() {
  for (const [name, packages] of Object.entries(PACKAGES)) debianProgram([name], packages);
}

const firstLine = async (stream) => String((await once(stream, 'data'))[0]).trim();

export class XvfbDesktop {
  browserFlags = [];
  #children = [];
  #browser;

  async start({ width = 1920, height = 1080, manager = ['openbox'] } = {}) {
    installDesktopPrograms();
    const home = mkdtempSync(join(tmpdir(), 'desk-'));
    /** What a program needs to join this desktop. */
    this.variables = { XDG_RUNTIME_DIR: home };
    this.env = { PATH: process.env.PATH, HOME: home, LC_ALL: 'C.UTF-8', ...this.variables };
    // Nothing that runs here may find the machine's own system bus.
    this.env.DBUS_SYSTEM_BUS_ADDRESS = `unix:path=${home}/none`;
    const screen = ['-screen', '0', `${width}x${height}x24`, '-s', '0'];
    this.server = this.spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-noreset', ...screen]);
    this.#export('DISPLAY', `:${await firstLine(this.server.stdout)}`);
    const bus = ['--session', '--nofork', '--print-address', `--address=unix:path=${home}/bus`];
    this.#export('DBUS_SESSION_BUS_ADDRESS', await firstLine(this.spawn('dbus-daemon', bus).stdout));
    this.windowManager = this.spawn(manager[0], manager.slice(1));
    // Each sets its own last as it starts.
    const sign = manager[0] === 'openbox' ? '_NET_CLIENT_LIST' : '_NET_WORKAREA';
    await until(async () => (await this.run('xprop', '-root', sign)).startsWith(`${sign}(`));
    this.owner = realDevices(this.env.DISPLAY);
    return this;
  }

  #export(name, value) {
    this.env[name] = this.variables[name] = value;
  }

  spawn(program, args) {
    const child = spawnChild(program, args, { env: this.env, stdio: ['ignore', 'pipe', 'ignore'] });
    this.#children.push(child);
    return child;
  }

  async run(program, ...args) {
    return (await promisify(execFile)(program, args, { env: this.env })).stdout;
  }

  /** Waits until the window with this title is in front and has the keyboard. */
  async focus(title) {
    await until(async () => {
      const find = [
        'search',
        '--onlyvisible',
        '--name',
        title,
        'windowactivate',
        'getwindowfocus',
        'getwindowname',
      ];
      return (await this.run('xdotool', ...find).catch(() => '')).includes(title);
    }, 60_000);
  }

  /** A GTK dialog, as `{ child, answer }`. The answer is what it prints on closing. */
  async dialog(title, ...args) {
    const child = this.spawn('zenity', ['--title', title, ...args]);
    const answer = text(child.stdout);
    await this.focus(title);
    return { child, answer };
  }

  /** A Chromium window that shows this page, as Playwright's page. */
  async page(title, html, { fullScreen = false } = {}) {
    this.#browser ??= await chromium.launch({
      executablePath: chromiumPath(),
      headless: false,
      env: { ...this.env, ACCESSIBILITY_ENABLED: '1' },
      args: [
        '--disable-background-networking',
        '--disable-quic',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
        '--force-renderer-accessibility',
        '--window-size=1000,800',
        '--window-position=40,40',
        ...this.browserFlags,
      ],
    });
    const page = await this.#browser.newPage({ viewport: null });
    await page.setContent(`<!doctype html><meta charset="utf-8"><title>${title}</title>${html}`);
    await this.focus(title);
    // Otherwise the address bar has the keyboard.
    await page.bringToFront();
    if (fullScreen) {
      const browser = await page.context().newCDPSession(page);
      const { windowId } = await browser.send('Browser.getWindowForTarget');
      await browser.send('Browser.setWindowBounds', { windowId, bounds: { windowState: 'fullscreen' } });
      await page.waitForFunction(() => innerHeight >= screen.height - 1);
    }
    return page;
  }

  async close() {
    await this.#browser?.close();
    this.owner?.close();
    for (const child of this.#children.toReversed()) await stopChild(child);
  }
}
