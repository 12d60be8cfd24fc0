import { findingOf, skipped } from '../../tunnel/finding.ts';
import { claudeCode, codex } from './agent-checks.ts';
import type { Check, CheckResult } from './check.ts';
import { connectors, signIn } from './connector-checks.ts';
import { devices, ownersConsole } from './console-checks.ts';
import { desktop } from './desktop-check.ts';
import type { Examination } from './examination.ts';
import { liveView } from './live-view-check.ts';
import { funnel, gateway, stateFolder, tailscale } from './local-checks.ts';
import { arrival, challenge, publicDns, resourceMetadata, serverMetadata, tls } from './outside-checks.ts';
import { autostart, sleep } from './staying-up-checks.ts';
import { toolCall } from './tool-call.ts';
import { transcripts } from './transcripts-check.ts';

/** The links between a chat and a tool. Each needs all before it. */
const CHAIN: readonly Check[] = [
  stateFolder,
  gateway,
  tailscale,
  funnel,
  publicDns,
  tls,
  arrival,
  challenge,
  resourceMetadata,
  serverMetadata,
  toolCall,
];

/** These need only a sound state folder. A feature adds its own checks here. */
const OTHERS: readonly Check[] = [
  autostart,
  sleep,
  desktop,
  liveView,
  transcripts,
  claudeCode,
  codex,
  ownersConsole,
  devices,
  connectors,
  signIn,
];

export const NOT_REACHED = 'An earlier link is broken.';

export const isBroken = ({ status }: CheckResult): boolean => status === 'broken';

async function resultOf(check: Check, examination: Examination, reached: boolean): Promise<CheckResult> {
  const finding = reached ? await findingOf(() => check.run(examination)) : skipped(NOT_REACHED);
  return { name: check.name, ...finding };
}

/** Walks the chain up to its first broken link. `onResult` hears of each link as it is judged. */
export async function walkChain(
  examination: Examination,
  onResult?: (result: CheckResult) => void,
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  try {
    for (const check of CHAIN) {
      const result = await resultOf(check, examination, !results.some(isBroken));
      results.push(result);
      onResult?.(result);
    }
  } finally {
    await examination.close();
  }
  return results;
}

export async function runAllChecks(
  examination: Examination,
  onResult: (result: CheckResult) => void,
): Promise<CheckResult[]> {
  const results = await walkChain(examination, onResult);
  const hasState = !results.some((result) => result.name === stateFolder.name && isBroken(result));
  for (const check of OTHERS) {
    const result = await resultOf(check, examination, hasState);
    results.push(result);
    onResult(result);
  }
  return results;
}
