// Desktop control at 1920×1080, beside computer-use-mcp and scrot.
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { XvfbDesktop } from '../support/desktop/xvfb.js';
import { until } from '../support/homeport.js';
import { source } from './inputs.js';
import { SERVERS } from './servers.js';
import { race, row } from './timing.js';

const PEER = 'computer-use-mcp';
const FEW = { samples: 15, warm: 3 };
const TEXT = 'The quick brown fox, 0123456789 & more. '.repeat(5);
const tenth = (times) => [`at most 0.1 of ${PEER}`, times.Homeport <= times[PEER] / 10];

async function startPeer({ env }) {
  const client = new Client({ name: 'bench', version: '1' });
  // Over stdio only: its HTTP mode listens on every interface.
  const args = [join(process.env.DESKTOP_PEER, '.bin', PEER)];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }));
  return {
    close: () => client.close(),
    async call(given) {
      const { isError, content } = await client.callTool({ name: 'computer', arguments: given });
      return isError ? content[0].text : `Done: ${content.map(({ type }) => type)}`;
    },
  };
}

/** A window that covers the middle of the screen, and the events that it gets, with the X server's times. */
export async function eventLog(desktop) {
  const events = [];
  const xev = desktop.spawn('xev', [
    '-geometry',
    '1600x900+100+100',
    '-event',
    'keyboard',
    '-event',
    'button',
  ]);
  createInterface(xev.stdout).on('line', (line) => {
    const { kind, time, key } =
      /^(?<kind>\w+) event|time (?<time>\d+)|keysym \w+, (?<key>\w+)/.exec(line)?.groups ?? {};
    if (kind) events.push({ kind });
    if (time) events.at(-1).time = Number(time);
    if (key) events.at(-1).key = key;
  });
  await desktop.focus('Event Tester');
  return events;
}

/** Forms of a small and a large size, each read and then clicked by element. The peer has neither. */
async function readScreen(desktop, ours) {
  for (const fields of [5, 250]) {
    const rows = Array.from({ length: fields }, (_, at) => `<input aria-label="Field ${at}" size=1>`);
    const page = await desktop.page(`Form of ${fields}`, `<button>Send</button>${rows.join('')}`);
    let tree = '';
    const read = async () => (tree = await ours.call('read_screen'));
    await until(async () => (await read()).includes('"Send"'));
    const few = { samples: 5, warm: 1 };
    const reading = await race({ Homeport: read }, new RegExp(`"Field ${fields - 1}"`), few);
    row(`\`read_screen\`, ${fields} fields in Chromium`, reading, 'ms');
    const [, element] = /(e\d+) button "Send"/.exec(tree);
    const click = () => ours.call('click', { element });
    row('`click` on an element there', await race({ Homeport: click }, /^Clicked/, few), 'ms');
    await page.close();
  }
}

async function otherTools(ours) {
  const place = { x: 600, y: 400 };
  for (const [tool, [args, expected]] of Object.entries({
    get_screen_info: [{}, /Event Tester/],
    get_active_window: [{}, /Event Tester/],
    move_mouse: [place, /^Moved/],
    scroll: [{ ...place, dy: 3 }, /^Scrolled/],
    press_key: [{ keys: 'enter' }, /^Pressed/],
    drag: [{ ...place, toX: 700, toY: 500 }, /^Dragged/],
    run_desktop_steps: [{ steps: [{ action: 'click', ...place }] }, /Screenshot/],
  })) {
    row(`\`${tool}\``, await race({ Homeport: () => ours.call(tool, args) }, expected, FEW), 'ms');
  }
}

/** Medians of calls that Homeport and the peer cannot make in turn: the peer's input is a takeover. */
async function sendInput(name, events, { click, type }) {
  const received = (test) => events.filter(test).length;
  const rounds = FEW.samples + FEW.warm;
  events.length = 0;
  const clicks = await race({ [name]: click }, /^(?:Clicked|Done)/, FEW);
  await until(() => received(({ kind }) => kind === 'ButtonRelease') === rounds);
  const typing = await race({ [name]: type }, /^(?:Typed 200|Done)/, FEW);
  await until(() => received(({ kind, key }) => kind === 'KeyRelease' && key === 'space') === rounds * 35);
  return [clicks, typing];
}

export async function takeoverMs({ pc, desktop, ours, events }) {
  const [, job, approval] =
    /^job (\w+).* approval (\w+)/.exec(await ours.call('start_desktop_control')) ?? [];
  if (job) await pc.json('approve', approval).then(() => ours.call('get_job', { id: job }));
  events.length = 0;
  const typing = ours.call('type_text', { text: 'a'.repeat(10_000) });
  await until(() => events.length > 0);
  desktop.owner.pressKey();
  const answer = await typing;
  if (!answer.includes('took over')) throw new Error(`Typing went on: ${answer}`);
  // The helper has ended by the time of this answer, so a second key comes after all of its events.
  await pc.json('call', 'stop_desktop_control');
  desktop.owner.pressKey();
  const owners = () => events.filter(({ kind, key }) => kind === 'KeyPress' && key === 'Shift_L');
  await until(() => owners().length === 2);
  return Math.max(0, events.findLast(({ key }) => key === 'a').time - owners()[0].time);
}

export async function desktopControl(pc) {
  const desktop = await new XvfbDesktop().start();
  const ours = await SERVERS.Homeport({ ...pc, env: { ...pc.env, ...desktop.variables } });
  const peer = await startPeer(desktop);
  const picture = 'background:conic-gradient(teal,orange,navy,pink,teal);height:250px';
  const page = await desktop.page('Notes', `<div style="${picture}"></div><p>${source(6000)}</p>`);
  await ours.call('start_desktop_control');
  const shots = await race(
    {
      Homeport: () => ours.call('take_screenshot'),
      scrot: () => desktop.run('scrot', '--overwrite', join(pc.root, 'shot.jpg')).then(() => 'Screenshot'),
      [PEER]: () => peer.call({ action: 'get_screenshot' }),
    },
    /^Screenshot|^Done.*image/,
    FEW,
  );
  row('`take_screenshot`', shots, 'ms', ['no slower than scrot', shots.Homeport <= shots.scrot]);
  await page.close();
  await readScreen(desktop, ours);

  const events = await eventLog(desktop);
  const own = await sendInput('Homeport', events, {
    click: () => ours.call('click', { x: 600, y: 400 }),
    type: () => ours.call('type_text', { text: TEXT }),
  });
  await otherTools(ours);
  await ours.call('stop_desktop_control');
  const theirs = await sendInput(PEER, events, {
    click: () => peer.call({ action: 'left_click', coordinate: [600, 400] }),
    type: () => peer.call({ action: 'type', text: TEXT }),
  });
  for (const [index, work] of ['`click`', '`type_text`, 200 characters'].entries()) {
    const times = { ...own[index], ...theirs[index] };
    row(work, times, 'ms', tenth(times));
  }
  await peer.close();

  const delays = [];
  while (delays.length < 100) delays.push(await takeoverMs({ pc, desktop, ours, events }));
  const p99 = delays.toSorted((a, b) => a - b)[98];
  row('From real input to the last injected event, p99', { Homeport: p99 }, 'ms', ['under 20 ms', p99 < 20]);
  await ours.stop();
  await desktop.close();
}
