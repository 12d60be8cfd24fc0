// The built program on Windows Node, on a Wine desktop that is drawn on an Xvfb of the test's own.
import { execFileSync } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { HELPER_FILE } from '../../../desktop-helper/protocol.ts';
import { HelperClient } from '../desktop/helper-client.js';
import { XvfbDesktop } from '../desktop/xvfb.js';
import { until } from '../homeport.js';
import { cachedPackages, windowsLinkerPath } from '../system-programs.js';
import { NODE, Wine, WINDOWS_BIN } from '../wine.js';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const PACKAGE = WINDOWS_BIN.replace(/\\dist\\.*/, '');
const SYSTEM = String.raw`C:\windows\system32`;
const SESSION = String.raw`C:\session`;
/** Only in this way does Wine find monitors that are not real outputs. */
const USE_XINERAMA = String.raw`WINE REGISTRY Version 2
#arch=win64

[Software\\Wine\\X11 Driver]
"UseXRandR"="N"
`;
const NATIVE = ['koffi', 'sharp', '@crowecawcaw/xa11y', '@photostructure/sqlite', '@vscode/ripgrep'];

/** The Windows builds of what the bundle leaves out, in the versions that the checkout has. */
function windowsPackages() {
  const { packages } = JSON.parse(readFileSync(here('../../../package-lock.json'), 'utf8'));
  const versions = NATIVE.map((name) => packages[`node_modules/${name}`].version);
  const wanted = NATIVE.map((name, index) => `${name}@${versions[index]}`);
  return cachedPackages(`windows-${versions.join('-')}`, ['--force', '--os=win32', '--cpu=x64', ...wanted]);
}

/** A helper under Wine, with as much of a child process as HelperClient uses. */
class DistantHelper extends EventEmitter {
  exitCode = null;
  signalCode = null;

  constructor(socket, role) {
    super();
    this.socket = socket.on('error', () => {});
    createInterface(socket)
      .on('line', (line) => this.emit('message', JSON.parse(line)))
      .on('error', () => {});
    socket.on('close', () => {
      this.exitCode = 0;
      this.emit('exit');
    });
    this.send({ order: 'helper', args: [`${PACKAGE}\\dist\\${HELPER_FILE}`, ...role] });
  }

  send(message, done) {
    this.socket.write(`${JSON.stringify(message)}\n`, done);
  }

  /** Windows has no gentle signal, so the closing of the channel stands for one. */
  kill() {
    this.send({ order: 'disconnect' });
  }
}

export class WineDesktop {
  x = new XvfbDesktop();
  wine = new Wine();

  async start() {
    const { wine } = this;
    await this.x.start({ width: 1280, height: 800 });
    // The primary monitor is on the right, so the other's positions are negative.
    await this.x.run('xrandr', '--setmonitor', '*right', '960/254x800/211+320+0', 'screen');
    await this.x.run('xrandr', '--setmonitor', 'left', '320/85x800/211+0+0', 'none');
    mkdirSync(wine.prefix);
    writeFileSync(join(wine.prefix, 'user.reg'), USE_XINERAMA);
    wine.variables = { DISPLAY: this.x.env.DISPLAY };
    await wine.bootWindows();
    this.#addSessionLibrary();
    this.setSession();
    const folder = wine.path(PACKAGE);
    cpSync(here('../../../dist'), join(folder, 'dist'), { recursive: true });
    cpSync(here('../../../package.json'), join(folder, 'package.json'));
    cpSync(here('desk.js'), join(folder, 'desk.js'));
    cpSync(windowsPackages(), join(folder, 'node_modules'), { recursive: true });
    const desk = wine.start(NODE, `${PACKAGE}\\desk.js`);
    await until(() => {
      if (desk.child.exitCode !== null) throw new Error(desk.output().stderr);
      return desk.output().stdout.includes('ready');
    }, 60_000);
  }

  #addSessionLibrary() {
    const { wine } = this;
    const object = join(wine.root, 'session.o');
    execFileSync(windowsLinkerPath().replace(/ld$/, 'as'), ['-o', object, here('session-library.s')]);
    const [library, kernel] = ['wtsapi32', 'kernel32'].map((name) => wine.path(`${SYSTEM}\\${name}.dll`));
    rmSync(library);
    execFileSync(windowsLinkerPath(), ['--shared', '-e', '0', '-o', library, object, kernel]);
    wine.variables.WINEDLLOVERRIDES = 'mscoree,mshtml,winemenubuilder.exe=;wtsapi32=n';
  }

  /** What the lock query answers, as the start of a WTSINFOEXW. By default: active and unlocked. */
  setSession({ state = 0, flags = 1, fails = false } = {}) {
    if (fails) rmSync(this.wine.path(SESSION));
    else this.wine.write(SESSION, Uint32Array.of(1, 0, 1, state, flags));
  }

  /** Asks something of desk.js. */
  ask(order, ...args) {
    const socket = connect(this.wine.spareSocket);
    socket.write(`${JSON.stringify({ order, args })}\n`);
    return json(socket);
  }

  helper(...role) {
    return new HelperClient(new DistantHelper(connect(this.wine.spareSocket), role));
  }

  async close() {
    await this.wine.close();
    await this.x.close();
  }
}
