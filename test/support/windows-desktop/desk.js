// Runs under Wine. It shows a window with a text box, and serves the tests in lines of JSON: each
// connection can ask about the window, or have a desktop helper of its own.
import { fork } from 'node:child_process';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import koffi from 'koffi';

const user32 = koffi.load('user32.dll');
const functions = new Map();
/** Calls a function of user32 whose arguments each fill a register. */
function user(name, ...args) {
  const types = args.map((arg) =>
    typeof arg === 'string' ? 'str16' : Buffer.isBuffer(arg) ? 'void *' : 'intptr',
  );
  const key = `${name} ${types.join()}`;
  if (!functions.has(key)) functions.set(key, user32.func(name, 'int', types));
  return functions.get(key)(...args);
}

const BUTTONS = { 0x201: 'left', 0x204: 'right', 0x207: 'middle' };
const WHEELS = { 0x20a: 'wheel', 0x20e: 'side wheel' };
const [VISIBLE, TITLED, CHILD, MULTILINE] = [0x10000000, 0xc00000, 0x40000000, 0x44];

const open = (kind, title, style, { x, y, width, height }, parent = 0, id = 0) =>
  user('CreateWindowExW', 0, kind, title, VISIBLE | style, x, y, width, height, parent, id, 0, 0);

const pad = open('#32770', 'Pad é', TITLED, { x: 0, y: 100, width: 700, height: 500 });
const box = open('EDIT', '', CHILD | MULTILINE, { x: 0, y: 0, width: 700, height: 500 }, pad);
let buttons = [];
let others = [];
let latestHelper, doomed;

function note(message) {
  const kind = message.readUInt32LE(8);
  const down = BUTTONS[kind] ?? BUTTONS[kind - 2];
  if (down) buttons.push(`${down} down`);
  if (down) doomed?.kill();
  if (BUTTONS[kind - 1]) buttons.push(`${BUTTONS[kind - 1]} up`);
  if (WHEELS[kind]) buttons.push(`${WHEELS[kind]} ${message.readInt16LE(18)}`);
  // The box's own menu would keep the thread.
  return kind !== 0x205;
}

function pump() {
  const message = Buffer.alloc(48);
  for (let count = 0; count < 200 && user('PeekMessageW', message, 0, 0, 0, 1); count++) {
    user('TranslateMessage', message);
    if (note(message)) user('DispatchMessageW', message);
    if (user('GetFocus') === pad) user('SetFocus', box);
  }
}
setInterval(pump, 2);

const ORDERS = {
  user,
  buttons: () => buttons,
  killOnPress: () => void (doomed = latestHelper),
  text() {
    const text = Buffer.alloc(100_000);
    return text.toString('utf16le', 0, 2 * user('GetWindowTextW', box, text, text.length / 2));
  },
  /** Says whether the pad had the keyboard and nothing was waiting for it. */
  reset() {
    for (const window of others) user('DestroyWindow', window);
    const ready = user('GetForegroundWindow') === pad && user('GetQueueStatus', 0x7) >> 16 === 0;
    user('SetForegroundWindow', pad);
    user('SetWindowTextW', box, '');
    [buttons, others] = [[], []];
    return ready;
  },
  cover(bounds) {
    others.push(open('#32770', 'Cover', TITLED, bounds));
    user('SetForegroundWindow', others.at(-1));
    return others.at(-1);
  },
  /** Another program's input, as from an on-screen keyboard. */
  key(code) {
    for (const flags of [0, 2]) user('keybd_event', code, 0, flags, 0);
  },
};

createServer((socket) => {
  const say = (message) => socket.write(`${JSON.stringify(message)}\n`);
  let helper;
  socket.setNoDelay().on('error', () => {});
  createInterface(socket).on('line', (line) => {
    const { order, args, ...request } = JSON.parse(line);
    if (order === 'helper') {
      helper = latestHelper = fork(args[0], args.slice(1), {
        env: { SystemRoot: process.env.SystemRoot },
        stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
      });
      helper.on('message', say).on('exit', () => socket.end());
    } else if (order === 'disconnect') {
      if (helper.connected) helper.disconnect();
    } else if (order) socket.end(JSON.stringify(ORDERS[order](...args) ?? null));
    else helper.send(request, () => {});
  });
}).listen(7778, '127.0.0.1', () => console.log('ready'));
