import { element } from '../../../cards/element.ts';
import { type Answer, Host } from '../../../cards/host.ts';
import type { PcHistory } from '../readings.ts';
import { gaugePanel, minutesOf, runPanel } from './panels.ts';
import './dashboard.css';

// Short enough for each refresh to measure the CPU since the one before.
const REFRESH_MS = 2500;
const RETRY_MS = 15_000;

const isHistory = (value: unknown): value is PcHistory =>
  typeof value === 'object' && value !== null && 'gauges' in value;

const host = new Host('Homeport status');
const title = element('h1', {}, 'Homeport');
const state = element('p', {}, 'Asking the PC…');
const header = element('header', {}, element('div', {}, title, state), host.fullScreenButton);
const panels = element('div', { class: 'panels' });
document.body.append(element('main', {}, header, panels));

function draw(pc: PcHistory): void {
  const problems = pc.problems.join('; ');
  title.textContent = pc.name;
  state.textContent = problems ? `Needs attention: ${problems}` : `The last ${minutesOf(pc)} min`;
  header.className = problems ? 'bad' : 'good';
  panels.classList.remove('stale');
  panels.style.setProperty('--across', String(Math.min(4, pc.gauges.length)));
  panels.replaceChildren(
    ...pc.gauges.map((gauge) => gaugePanel(gauge, pc)),
    ...(pc.run ? [runPanel(pc.run)] : []),
  );
}

/** Old figures stay, but must not pass for present ones. */
function drawFailure(cause: string, last: PcHistory | undefined): void {
  const since = last && new Date(last.at).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });
  state.textContent = since ? `As of ${since}. ${cause}` : cause;
  header.className = 'warn';
  panels.classList.add('stale');
}

const unreachable = (): Answer => ({ text: 'The PC does not answer.', isError: true, meta: {} });

let last: PcHistory | undefined;
let path: string | undefined;

/** Says how long to wait for the next refresh. */
function show({ text, meta: { pc } }: Answer): number {
  if (!isHistory(pc)) {
    drawFailure(text, last);
    return RETRY_MS;
  }
  last = pc;
  path ??= pc.run?.path;
  draw(pc);
  return REFRESH_MS;
}

// A chat that is opened again replays its old result, so the first refresh does not wait.
let waitMs = show(await host.open()) - REFRESH_MS;
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, waitMs));
  while (!host.isVisible)
    await new Promise((resolve) => host.addEventListener('visibility', resolve, { once: true }));
  waitMs = show(await host.call('get_pc_history', path ? { path } : {}).catch(unreachable));
}
