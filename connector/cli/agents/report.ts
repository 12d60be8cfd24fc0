import { diffArrays } from 'diff';
import { redact } from '../../../policy/redaction.ts';
import { currentAccount } from '../../state/state-folder.ts';
import { AGENT_NAMES, type Agent } from '../../tools/agents/session.ts';
import { inWords } from '../../tunnel/finding.ts';
import { print, printJson } from '../output.ts';
import type { LinkOptions } from './command.ts';
import { agentsFound, BOTH, connect, disconnect, type Outcome } from './connecting.ts';
import type { Change } from './link.ts';

const SHOWN_WIDTH = 300;

const linesOf = (text: string): string[] => (text.trim() ? text.trimEnd().split(/\r?\n/) : []);

/** The lines that differ, beyond a comma. The rest may hold keys, and this may be read by an agent. */
function changedLines({ from = '', to = '' }: Change): string[] {
  const bare = (line: string): string => line.trim().replace(/,$/, '');
  const parts = diffArrays(linesOf(from), linesOf(to), {
    comparator: (left, right) => bare(left) === bare(right),
  });
  return parts
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) =>
      redact(value.join('\n'))
        .split('\n')
        .map(
          (line) =>
            `${added ? '+' : '-'} ${line.length > SHOWN_WIDTH ? `…${line.slice(-SHOWN_WIDTH)}` : line}`,
        ),
    );
}

function report(
  { changes, findings }: Outcome,
  { dryRun, json }: LinkOptions,
  did: (change: Change) => string,
  closing: string[],
): void {
  if (json) {
    const files = changes.map((change) => ({ path: change.path, lines: changedLines(change) }));
    return printJson({ dryRun: dryRun === true, files, findings });
  }
  const lines = changes.flatMap((change) =>
    dryRun ? [change.path, ...changedLines(change), ''] : did(change),
  );
  if (changes.length === 0) lines.push('There is nothing to change.');
  else if (dryRun) lines.push('This was a dry run: nothing was changed.');
  print([...lines, ...findings.map(inWords), ...(dryRun ? [] : closing)].join('\n'));
}

export async function runConnect(named: Agent | undefined, options: LinkOptions): Promise<void> {
  const account = currentAccount();
  const found = agentsFound(account);
  const agents = named ? [named] : found.length > 0 ? found : BOTH;
  const outcome = await connect(agents, account, options);
  const closing = BOTH.filter((agent) => !named && !agents.includes(agent)).map(
    (agent) =>
      `${AGENT_NAMES[agent]} was not found. To connect it all the same: homeport agents connect ${agent}`,
  );
  if (!outcome.gatewayRuns)
    closing.push('Homeport is not running, and until it is nothing is held: homeport start');
  if (outcome.changes.length > 0)
    closing.push('Restart the sessions that are open. To undo this: homeport agents disconnect');
  report(outcome, options, ({ path, adds }) => `Added ${adds} to ${path}`, closing);
}

export async function runDisconnect(named: Agent | undefined, options: LinkOptions): Promise<void> {
  const outcome = await disconnect(named ? [named] : BOTH, currentAccount(), options);
  report(
    outcome,
    options,
    ({ path, to }) => (to === undefined ? `Removed ${path}` : `Took Homeport out of ${path}`),
    [],
  );
}
