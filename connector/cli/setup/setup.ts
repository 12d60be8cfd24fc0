import { Refusal } from '../../../policy/refusal.ts';
import { currentAccount, type Account } from '../../state/state-folder.ts';
import { findingOf, inWords, type Finding } from '../../tunnel/finding.ts';
import { autostartFor } from '../autostart/autostart.ts';
import { Examination } from '../doctor/examination.ts';
import { autostartFinding, sleep } from '../doctor/staying-up-checks.ts';
import { startInForeground } from '../start.ts';
import { offerAgents } from './agents.ts';
import type { SetupOptions } from './command.ts';
import { ledgerPosition, reportFirstCall, showAddress, showHowToConnect } from './connecting.ts';
import { goPublic, waitUntilReachable } from './going-public.ts';
import { plainGuide, type Guide } from './guide.ts';
import { chooseFolders, nameThePc } from './identity.ts';
import { prepareLiveView } from './live-view.ts';
import { offerConsole } from './phone.ts';
import { wslNote } from './wsl.ts';

const OLDEST_NODE = '20.19';

function tell(guide: Guide, finding: Finding): void {
  if (finding.status === 'ok') guide.done(finding.detail);
  else if (finding.status !== 'skipped') guide.warn(inWords(finding));
}

async function checkThisPc(guide: Guide, options: SetupOptions, account: Account): Promise<void> {
  const { node } = process.versions;
  if (node.localeCompare(OLDEST_NODE, 'en', { numeric: true }) < 0)
    throw new Refusal(`Homeport needs Node ${OLDEST_NODE} or later, and this is ${node}. Install Node 24.`);
  guide.done(`Node ${node} is recent enough.`);
  if (options.url === undefined) {
    const { tailscale } = await new Examination(account).report();
    if (options.publish && tailscale.status === 'broken') throw new Refusal(inWords(tailscale));
    tell(guide, tailscale);
  }
  const note = await wslNote(account);
  if (note) guide.warn(note);
}

async function offerAutostart(guide: Guide, wanted: boolean | undefined, account: Account): Promise<void> {
  const autostart = autostartFor(account);
  const install = async (): Promise<Finding> => autostartFinding(await autostart.install());
  if (wanted) return tell(guide, await install());
  const status = await autostart.status();
  if (status.running) return tell(guide, autostartFinding(status));
  if (wanted === undefined && (await guide.ask?.confirm('Start Homeport at login, and again after a crash?')))
    tell(guide, await findingOf(install));
}

/** From a running gateway to a connected chat. Returns the closing words. */
async function connect(guide: Guide, options: SetupOptions, account: Account): Promise<string> {
  await goPublic(guide, options, account);
  const examination = new Examination(account);
  const { publicUrl, port } = await examination.report();
  // Output that goes to a file could be read by a connector.
  const withCode = options.pair ?? process.stdout.isTTY;
  if (publicUrl) {
    tell(guide, await sleep.run(examination));
    await waitUntilReachable(guide, account, options.wait);
  }
  const position = ledgerPosition();
  if (publicUrl) await showHowToConnect(guide, `${publicUrl}/mcp`, withCode);
  else await showAddress(guide, `http://127.0.0.1:${port}/mcp`, withCode);
  await offerConsole(guide, options.console);
  const waits = options.firstCall || (guide.ask && publicUrl);
  if (waits && !(await reportFirstCall(guide, position, options.wait))) {
    const silence = 'No call has arrived yet. If a chat cannot connect, run: homeport doctor';
    if (options.firstCall) throw new Refusal(silence);
    return silence;
  }
  return publicUrl
    ? 'Homeport is set up. If a chat ever loses this PC, run: homeport doctor'
    : 'Only clients on this PC can connect. For ChatGPT and claude.ai: homeport setup --publish';
}

async function connectInForeground(guide: Guide, options: SetupOptions, account: Account): Promise<void> {
  const gateway = await startInForeground();
  let failed = false;
  // Ctrl+C stops the gateway, and must also end whatever setup is waiting for.
  void gateway.stopped.then(() => failed || process.exit());
  guide.warn('Homeport runs in this terminal, and stops when you close it.');
  try {
    guide.finish(
      `${await connect(guide, options, account)}\nHomeport is still running here. Ctrl+C stops it.`,
    );
  } catch (error) {
    failed = true;
    await gateway.stop();
    throw error;
  }
}

export async function setup(options: SetupOptions): Promise<void> {
  const account = currentAccount();
  const attended = process.stdin.isTTY && process.stdout.isTTY && !options.unattended;
  const guide = attended ? (await import('./terminal-guide.ts')).terminalGuide() : plainGuide;
  await checkThisPc(guide, options, account);
  await nameThePc(guide, options.name);
  await chooseFolders(guide, options.folder, account);
  await prepareLiveView(guide, options.stun);
  for (const finding of await offerAgents(guide, options.agents, account)) tell(guide, finding);
  // The gateway holds its port before Funnel is pointed at it.
  await offerAutostart(guide, options.autostart, account);
  if (await new Examination(account).gateway()) return guide.finish(await connect(guide, options, account));
  if (attended) return connectInForeground(guide, options, account);
  if (options.publish || options.url !== undefined || options.pair || options.console || options.firstCall)
    throw new Refusal(
      'Homeport is not running, so setup stops here. Add --autostart, or first run: homeport start',
    );
  return guide.finish(
    'Homeport is not running. To start it now and at each login: homeport setup --autostart',
  );
}
