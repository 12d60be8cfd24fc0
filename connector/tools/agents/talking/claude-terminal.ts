import { once } from 'node:events';
import { connect } from 'node:net';
import { errorCode, Refusal } from '../../../../policy/refusal.ts';
import { argumentsOf } from '../liveness/linux.ts';
import { userLine } from './claude-requests.ts';
import { labelled, type Message } from './label.ts';
import { sendAndConfirm, type Receipt } from './receipt.ts';
import { accepted, UNCONFIRMED, type Target, type Terminal } from './terminal.ts';

const WAIT_MS = 5000;
const PROMPTING_MODES = new Set(['default', 'manual', 'acceptEdits', 'dontAsk']);
const STOP = 'Stop now. Start no further tool call, and wait for the next instruction.';
export const IN_AUTO_MODE = 'is in auto mode, where a model answers its permission prompts';

function socketOf({ open }: Target): string {
  // There the pipe wants a token from Claude Code's own key file, which Homeport does not read.
  if (open.socket && process.platform !== 'win32') return open.socket;
  throw new Refusal(
    'It is open in a Claude Code that takes no messages from Homeport. Pass fork: true to go on in a copy.',
  );
}

function post(target: Target, message: Message, more: object = {}): Promise<Receipt> {
  const path = socketOf(target);
  return sendAndConfirm(
    { transcript: target.session.transcript, mark: message.mark, waitMs: WAIT_MS },
    async () => {
      const socket = connect({ path, signal: AbortSignal.timeout(WAIT_MS) }).on('error', () => undefined);
      const line = { ...userLine(message), ...more };
      await once(socket.resume().end(`${JSON.stringify(line)}\n`), 'finish').catch((error: unknown) => {
        throw new Refusal(
          `The open session did not take the message (${errorCode(error)}). Try again, or pass fork: true.`,
        );
      });
    },
  );
}

/** Claude Code's socket for messages between sessions. */
export const claudeTerminal: Terminal = {
  async examine(target) {
    socketOf(target);
    const mode = target.session.permissionMode;
    // A change of mode reaches the transcript only with the next prompt.
    const mayBypass = argumentsOf(target.open.pid).some((word) =>
      /^--[a-z-]*skip-permissions$|bypassPermissions$/.test(word),
    );
    if (mode === 'bypassPermissions') return 'runs without permission prompts';
    if (mayBypass) return 'was started so that it can run without permission prompts';
    if (mode === 'auto') return IN_AUTO_MODE;
    // Accepting a plan changes the mode, and is no prompt.
    if (mode === 'plan') return 'was last in plan mode, and may have gone on without permission prompts';
    return PROMPTING_MODES.has(mode ?? '') ? undefined : 'does not show whether it has permission prompts';
  },

  async send(target, message) {
    const receipt = await post(target, message);
    if (receipt !== 'held') return receipt ? accepted(target.open, receipt === 'read') : UNCONFIRMED;
    return {
      outcome: 'held',
      text: 'Held, not delivered: Claude Code shows it in a dialog that must be answered at the PC. Its setting "crossSessionInbound": "accept" lets such messages in.',
    };
  },

  async interrupt(target, { caller }) {
    if (target.open.state === 'waiting') {
      throw new Refusal(
        `It is waiting (${target.open.waitingFor}) and does nothing meanwhile. Only its terminal can dismiss that.`,
      );
    }
    const receipt = await post(target, labelled(caller, STOP), { priority: 'now' });
    if (receipt === 'held' || !receipt) {
      const fate = receipt ? 'holds the request in a dialog' : 'did not confirm the request';
      throw new Refusal(`Not interrupted: Claude Code ${fate}. Esc in its terminal stops it.`);
    }
    return {
      outcome: 'partial',
      text: 'Partly interrupted. In a terminal, Claude Code can only be asked to stop: that cuts a reply short, but a running command finishes first.',
    };
  },
};
