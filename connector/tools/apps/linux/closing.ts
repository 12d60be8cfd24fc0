import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../../../policy/refusal.ts';
import { baseName } from '../../machine/command-line.ts';
import { descendants, survivors, type Process, type Processes } from '../../machine/processes.ts';
import { CLOSE_MS, sharesItsProgram, type Closing } from '../app.ts';
import { protectedName } from '../protection.ts';
import type { MenuItem } from './menu.ts';
import { isApp, ownProcess, type OwnProcess } from './recognition.ts';

const POLL_MS = 100;
const isShell = ({ executable }: OwnProcess): boolean => /^(?:ba|da|z)?sh$/.test(baseName(executable));
/** Ending these would pull the sandbox from under the app. They end when it does. */
const isSandbox = ({ executable }: OwnProcess): boolean =>
  /^(?:bwrap|xdg-dbus-proxy)$/.test(baseName(executable));

/** The gateway and whatever it runs under. */
function gatewayLine(all: readonly Process[]): Set<number> {
  const line = new Set([process.pid]);
  for (const pid of line) line.add(all.find((entry) => entry.pid === pid)?.parentPid ?? pid);
  return line;
}

async function processesOf(
  item: MenuItem,
  menu: readonly MenuItem[],
  all: readonly Process[],
): Promise<OwnProcess[]> {
  const spared = gatewayLine(all);
  const candidates: OwnProcess[] = [];
  for (const entry of all) {
    const own = spared.has(entry.pid) ? undefined : await ownProcess(entry);
    if (own && !protectedName(...[own.executable, ...own.startedAs].map(baseName))) candidates.push(own);
  }
  const others = menu.filter((other) => other !== item);
  // `player --radio` belongs to the entry that has this argument, not to the plain `player`.
  const narrower = others.filter(
    (other) => other.program === item.program && other.args.length > item.args.length,
  );
  const found = new Set(
    candidates.filter((own) => isApp(own, item) && !narrower.some((other) => isApp(own, other))),
  );
  // A launcher script's child is the app itself, unless it is another app of the menu.
  for (const parent of found) {
    const children = isShell(parent) ? candidates.filter((own) => own.parentPid === parent.pid) : [];
    for (const child of children) if (!others.some((other) => isApp(child, other))) found.add(child);
  }
  return [...found];
}

/** Sends SIGTERM, as logging out does, and never anything stronger. */
export async function close(
  item: MenuItem,
  menu: readonly MenuItem[],
  processes: Processes,
  signal: AbortSignal,
): Promise<Closing> {
  if (item.args.some((arg) => /^--app(?:-id)?=|^[a-z]+:\/\//.test(arg))) throw sharesItsProgram(item.name);
  const before = await processes.list(signal);
  const found = await processesOf(item, menu, before);
  if (found.length === 0) return { found: 0, left: 0 };
  // An app ends its own workers, in the order that it needs. A shell passes no signal on.
  const mains = new Set(found.filter((own) => !isShell(own) && !isSandbox(own)).map(({ pid }) => pid));
  const asked = found.filter((own) => !isSandbox(own) && !mains.has(own.parentPid));

  let now = await processes.list(signal);
  signal.throwIfAborted();
  for (const { pid } of survivors(asked, now)) {
    try {
      process.kill(pid, 'SIGTERM');
    } catch (error) {
      if (errorCode(error) !== 'ESRCH' && errorCode(error) !== 'EPERM') throw error;
    }
  }
  for (let waited = 0; waited < CLOSE_MS && survivors(found, now).length > 0; waited += POLL_MS) {
    await sleep(POLL_MS, undefined, { signal });
    now = await processes.list(signal);
  }
  // Looking again also finds an app that has started itself anew.
  const left = [...survivors(found, now), ...(await processesOf(item, menu, now))];
  const started = survivors(
    found.flatMap((own) => descendants(own, before)),
    now,
  );
  const distinct = (some: readonly Process[]): number => new Set(some.map(({ pid }) => pid)).size;
  return { found: found.length, left: distinct(left), others: distinct(started) };
}
