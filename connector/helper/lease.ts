import type { Ledger } from '../../audit/ledger.ts';
import { BY_GATEWAY } from '../../audit/record.ts';
import { DEFAULT_PROTECTED_WINDOWS, type EndReason, type Result } from '../../desktop-helper/protocol.ts';
import { errorMessage, Refusal } from '../../policy/refusal.ts';
import type { Connectors } from '../state/connectors.ts';
import type { Facts } from '../state/facts.ts';
import type { Log } from '../state/log.ts';
import type { Settings } from '../state/settings.ts';
import { Control, type Holder, type Sight } from './control.ts';
import { GONE, HelperProcess } from './helper-process.ts';
import { InputHistory } from './input-history.ts';

interface LeaseParts {
  settings: Settings;
  connectors: Connectors;
  facts: Facts;
  ledger: Ledger;
  log: Log;
  /** The variables of the owner's desktop session. */
  session(signal: AbortSignal): Promise<NodeJS.ProcessEnv>;
}

const CAUSES: Record<EndReason, string> = {
  takeover:
    'The owner took over with the mouse or keyboard. Do not start it again unless they ask, and then they must approve it.',
  locked:
    'The screen was locked, or a window that runs as administrator came to the front. Only the owner can change that.',
  'watcher-lost': "The owner's mouse and keyboard could no longer be watched.",
  stopped: GONE,
};

/** Who controls the desktop: one caller or none. Each lease has a helper of its own, which ends with it. */
export class Lease {
  readonly history: InputHistory;
  readonly #parts: LeaseParts;
  readonly #endings = new Map<string, string>();
  #control: Control | undefined;
  #released: Promise<void> = Promise.resolve();

  constructor(parts: LeaseParts) {
    this.#parts = parts;
    this.history = new InputHistory(parts);
  }

  get holder(): Holder | undefined {
    return this.#control?.holder;
  }

  /** Whether a new lease needs the owner's yes. */
  get followsTakeover(): boolean {
    const { takeoverSeconds } = this.#parts.settings.current.limits;
    return Date.now() - this.history.last('takeover') < takeoverSeconds * 1000;
  }

  /** The caller's control, or a refusal that says why it has none. */
  heldBy({ id }: Holder): Control {
    if (this.#control?.holder.id === id) return this.#control;
    this.checkFree();
    throw new Refusal(this.endingOf(id) ?? 'Desktop control is off. Call start_desktop_control first.');
  }

  /** Why a caller's last lease ended, if it had one. */
  endingOf(callerId: string): string | undefined {
    return this.#endings.get(callerId);
  }

  checkFree(): void {
    if (this.#control)
      throw new Refusal('Another connector controls the desktop. Try again when it has stopped.');
  }

  /** `signal` is that of the call that asks. The lease outlives it. */
  async start(holder: Holder, hasOwnersYes: boolean, signal: AbortSignal): Promise<Control> {
    const session = await this.#parts.session(signal);
    // The last helper may yet report a takeover, and must have let go of the keys.
    await this.#released;
    signal.throwIfAborted();
    this.checkFree();
    if (this.followsTakeover && !hasOwnersYes) throw new Refusal(CAUSES.takeover);

    const { protect, unprotect } = this.#parts.settings.current.desktop;
    const kept = DEFAULT_PROTECTED_WINDOWS.filter((rule) => !unprotect.includes(rule));
    const protectedWindows = [...kept, ...protect];
    const control = this.#open(holder, { session, protectedWindows });
    await control.inTurn(signal, async () => {
      try {
        await this.#probe(control);
        await control.ask('start', { protectedWindows });
      } catch (error) {
        control.end(error instanceof Refusal ? error.message : GONE);
        throw error;
      }
    });
    return control;
  }

  /** Resolves once the keys are released and the border has gone. */
  end(cause: string): Promise<void> {
    this.#control?.end(cause);
    return this.#released;
  }

  /** Whether the desktop can be used. It captures nothing, and notes the owner's latest input. */
  async examine(signal: AbortSignal): Promise<Result<'probe'>> {
    const session = await this.#parts.session(signal);
    await this.#released;
    if (this.#control) return this.#control.ask('probe', {});
    const helper = new HelperProcess(session, this.#parts.log);
    signal.addEventListener('abort', () => void helper.close());
    return this.#probe(helper).finally(() => helper.close());
  }

  async #probe(helper: Pick<Control, 'ask'>): Promise<Result<'probe'>> {
    // Taken before the answer, so that a slow one cannot date our own last input after its lease.
    const askedAt = Date.now();
    const found = await helper.ask('probe', {});
    const inputAt = askedAt - (found.idleMs ?? Infinity);
    const known = Math.max(this.history.last('controlEnd'), this.history.last('ownerInput'));
    if (inputAt > known) this.history.note('ownerInput', inputAt);
    return found;
  }

  #open(holder: Holder, sight: Sight): Control {
    const { settings, connectors, log } = this.#parts;
    const helper = new HelperProcess(sight.session, log);
    const control = new Control(holder, helper, sight, settings.current.limits.desktopIdleSeconds);
    const access = connectors.signal(holder.id, 'pc.desktop');
    access.addEventListener('abort', () => control.end(errorMessage(access.reason)), {
      signal: control.ended,
    });
    helper.on('ended', (reason) => {
      if (reason === 'takeover')
        for (const moment of [reason, 'ownerInput'] as const) this.history.note(moment);
      control.end(CAUSES[reason]);
    });
    void helper.gone.then(() => control.end(GONE));
    control.ended.addEventListener('abort', () => {
      const cause = errorMessage(control.ended.reason);
      this.#control = undefined;
      this.#endings.set(holder.id, `${cause} A new lease takes start_desktop_control.`);
      this.#released = this.#release(helper, holder, cause);
    });
    this.#control = control;
    return control;
  }

  async #release(helper: HelperProcess, holder: Holder, detail: string): Promise<void> {
    const { ledger, log } = this.#parts;
    await helper.close();
    this.history.note('controlEnd');
    await ledger
      .append({ ...BY_GATEWAY, action: 'end_lease', args: { connector: holder.id }, outcome: 'ok', detail })
      .catch((error: unknown) => log.error({ err: error }, 'the audit log cannot be written'));
  }
}
