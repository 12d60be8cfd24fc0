import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { Refusal } from '../../../policy/refusal.ts';
import { Programs } from '../../system/programs.ts';
import { withAppServer } from '../../tools/agents/codex/app-server.ts';
import { hookProblem } from '../../tools/agents/local/lost-hook.ts';
import { AGENT_NAMES } from '../../tools/agents/session.ts';
import { ok, skipped, warning, type Finding } from '../../tunnel/finding.ts';
import { entryFile, HOOK_MARK } from './additions.ts';
import { JsonText } from './json-text.ts';
import { aboutFile, type Link } from './link.ts';
import { SettingsFile } from './settings-file.ts';
import { TomlText } from './toml-text.ts';

const hooksList = z.object({
  data: z.array(
    z.object({
      hooks: z.array(
        z.object({ command: z.string().nullish(), enabled: z.boolean(), trustStatus: z.string() }),
      ),
    }),
  ),
});

const ASK_CODEX_MS = 20_000;
const AGAIN = 'Run: homeport agents connect';
const TRUST =
  "Start codex, and trust Homeport's three hooks when it asks, or under /hooks. Then check with: homeport doctor";
const UNTRUSTED = 'Codex is unprotected: it skips a hook until you trust it, and runs the command.';

const textOf = (path: string): string => aboutFile(path, () => new SettingsFile(path).text ?? '');
const hookOf = (bin: string): string => textOf(entryFile(bin, 'hook'));

/** Both agents pass over a whole file that is not strict JSON, and run with no hook. */
function ignoredFile({ agent, places }: Link): Finding | undefined {
  const file = new SettingsFile(places.hooks);
  const line = new JsonText(file.text ?? '').looseLine();
  const ignores = `${AGENT_NAMES[agent]} is unprotected: it ignores all of ${places.hooks}`;
  if (line)
    return warning(`${ignores}, because of a comment or a spare comma on line ${line}.`, 'Take that out.');
  if (agent !== 'codex' || !file.mark) return undefined;
  return warning(`${ignores}, because of its byte order mark.`, 'Save it as UTF-8 without one.');
}

function claudeFault({ places }: Link): Finding | undefined {
  if (new JsonText(textOf(places.hooks)).at(['disableAllHooks'])?.value !== true) return undefined;
  return warning(
    'Claude Code is unprotected: its hooks are turned off.',
    `Take disableAllHooks out of ${places.hooks}.`,
  );
}

/** Only Codex knows whether what it trusts is the hook as it is now. */
async function codexFault({ places, account }: Link): Promise<Finding | undefined> {
  if (new TomlText(textOf(places.servers)).at(['hooks', 'state']) === undefined)
    return warning(UNTRUSTED, TRUST);
  const env = { ...account.env, CODEX_HOME: dirname(places.hooks) };
  const parts = { account: { ...account, env }, programs: new Programs(env) };
  let listed: z.output<typeof hooksList>;
  try {
    listed = await withAppServer(parts, AbortSignal.timeout(ASK_CODEX_MS), (server) =>
      server.ask('hooks/list', { cwds: [account.home] }, hooksList),
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return warning(
      `Codex may be unprotected: it could not be asked whether it trusts the hook. ${error.message}`,
      TRUST,
    );
  }
  const own = listed.data
    .flatMap(({ hooks }) => hooks)
    .filter(({ command }) => HOOK_MARK.test(command ?? ''));
  if (own.length === 0 || own.some(({ enabled }) => !enabled))
    return warning(
      "Codex is unprotected: Homeport's hook is turned off in it.",
      'Start codex and type /hooks.',
    );
  return own.every(({ trustStatus }) => /^(?:trusted|managed)$/.test(trustStatus))
    ? undefined
    : warning(UNTRUSTED, TRUST);
}

/** Whether an agent would really run Homeport's hook. */
export async function protectionOf(link: Link): Promise<Finding> {
  const name = AGENT_NAMES[link.agent];
  if (!link.isConnected) return skipped('Not connected. To connect it: homeport agents connect');
  const problem = hookProblem(link.account.stateFolder, link.agent);
  if (problem) return warning(problem, AGAIN);
  const { bin } = link.installation;
  if (hookOf(bin) !== hookOf(realpathSync(process.argv[1] ?? bin)))
    return warning(
      `${name} may be unprotected: it runs the hook of another version, in ${dirname(bin)}.`,
      AGAIN,
    );
  try {
    const [change] = link.plan('connect');
    if (change)
      return warning(
        `${name} may be unprotected: Homeport's part of ${change.path} is gone or changed.`,
        AGAIN,
      );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return warning(`${name} may be unprotected: ${error.message}`, `Mend the file. ${AGAIN}`);
  }
  const fault = ignoredFile(link) ?? (link.agent === 'claude' ? claudeFault(link) : await codexFault(link));
  return fault ?? ok(`${name} is connected. While you are away, its destructive commands wait for you.`);
}
