// Answers the gateway, and gives up control when the gateway goes or falls silent.
import { act } from './actions.ts';
import { type BackEnd, DesktopError } from './back-end.ts';
import { Control } from './control.ts';
import { Elements } from './elements.ts';
import { Screenshots, settle } from './pictures.ts';
import { answerParent, tellParent } from './processes.ts';
import { type EndReason, type Method, type Request, type Result, type ScreenInfo } from './protocol.ts';

interface Session {
  control: Control;
  elements: Elements;
  screenshots: Screenshots;
  /** Settles when all that was asked so far is done. */
  queue: Promise<unknown>;
}

async function work({ control, elements, screenshots }: Session, request: Request): Promise<Result<Method>> {
  control.signal.throwIfAborted();
  if (request.method === 'capture') return screenshots.take(request.params);
  if (request.method === 'settle') return { settled: await settle(control, request.params.timeoutMs) };
  if (request.method === 'read') return elements.read(request.params.window);
  if (request.method === 'act') return act(control, elements, request.params).then(() => ({}));
  return control.screen();
}

export function serve(open: () => Promise<BackEnd>): void {
  let opened: Promise<BackEnd> | undefined;
  let session: Promise<Session> | undefined;
  let control: Control | undefined;
  let stops = 0;

  function backEnd(): Promise<BackEnd> {
    opened ??= open().catch((error: unknown) => {
      opened = undefined;
      throw error;
    });
    return opened;
  }

  async function stop(): Promise<void> {
    stops++;
    await control?.end('stopped');
  }

  async function begin(protectedWindows: string[]): Promise<Session> {
    const [stopped, turn] = [stop(), stops];
    const [system] = await Promise.all([backEnd(), stopped]);
    if (turn !== stops) throw new DesktopError('ended', 'Desktop control was stopped as it started.');
    const onEnded = (reason: EndReason): void => tellParent({ event: 'ended', reason });
    const mine = (control = new Control(system, protectedWindows, onEnded));
    try {
      await mine.start();
    } catch (error) {
      await mine.end('stopped');
      throw error;
    }
    return {
      control: mine,
      elements: new Elements(mine),
      screenshots: new Screenshots(mine),
      queue: Promise.resolve(),
    };
  }

  async function start(protectedWindows: string[]): Promise<ScreenInfo> {
    session = begin(protectedWindows);
    return (await session).control.screen();
  }

  async function probe(): Promise<Result<'probe'>> {
    const system = await backEnd();
    const [idleMs = null, obstacle = null] = await Promise.all([system.idleMs(), system.obstacle()]);
    return { system: system.system, idleMs, obstacle };
  }

  async function answer(request: Request): Promise<Result<Method>> {
    if (request.method === 'ping') return {};
    if (request.method === 'probe') return probe();
    if (request.method === 'start') return start(request.params.protectedWindows);
    if (request.method === 'stop') return stop().then(() => ({}));
    const live = await session?.catch(() => undefined);
    if (!live) throw new DesktopError('ended', 'Desktop control has not been started.');
    if (request.method === 'calm') {
      await live.control.windows();
      return { calmMs: performance.now() - live.control.lookout.calmSince };
    }
    const result = live.queue.then(() => work(live, request));
    live.queue = result.catch(() => {});
    return result;
  }

  answerParent(answer, stop);
}
