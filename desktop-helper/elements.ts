// Reading a window as text, under a deadline, and finding its elements again.
import type { ChildProcess } from 'node:child_process';
import { DesktopError } from './back-end.ts';
import { type Control, describeWindow } from './control.ts';
import { startChild } from './processes.ts';
import type { JudgedWindow } from './protection.ts';
import type { Point, Result } from './protocol.ts';
import type { Answer, Question } from './reader.ts';

const DEADLINE_MS = 8000;
const MISSES = {
  gone: 'is gone or has changed. Wait, or read the screen again.',
  'out-of-view': 'is out of view. Scroll to it first.',
  covered: 'is covered or cut off. Close what lies over it, scroll, or use a position in a new screenshot.',
};

type Outcome = Partial<Exclude<Answer, { line: string }>> & { lines: string[] };

export class Elements {
  readonly #control: Control;
  #reader: ChildProcess | undefined;
  #window: number | undefined;
  /** Ids are not used twice, so an old one cannot reach a new element. */
  #nextId = 1;

  constructor(control: Control) {
    this.#control = control;
    control.signal.addEventListener('abort', () => this.#endReader());
  }

  async read(id: number | undefined): Promise<Result<'read'>> {
    const window = await this.#openWindow(id);
    const { pid = 0, title, bounds } = window;
    this.#window = window.id;
    const {
      lines,
      complete = false,
      done,
      problem,
    } = await this.#ask({ read: { pid, title, bounds }, firstId: this.#nextId });
    this.#nextId += lines.length;
    if (problem) throw new DesktopError('refused', problem);
    if (!done && lines.length === 0)
      throw new DesktopError('refused', 'That window is not responding. Use a screenshot.');
    // It may have turned to a protected page meanwhile.
    await this.#openWindow(window.id);
    return { window: describeWindow(window), lines, complete };
  }

  async locate(
    id: string,
    mayScroll: boolean,
  ): Promise<{ point: Point; inPopup: boolean; window: JudgedWindow }> {
    if (!this.#reader) throw new DesktopError('refused', `${id} ${MISSES.gone}`);
    const window = await this.#openWindow(this.#window);
    const popups = (await this.#control.windows()).flatMap(({ popup, pid, bounds }) =>
      popup && pid === window.pid ? [bounds] : [],
    );
    const { aim = 'gone' } = await this.#ask({
      locate: id,
      view: { within: window.bounds, popups, mayScroll },
    });
    if (typeof aim === 'string') throw new DesktopError('refused', `${id} ${MISSES[aim]}`);
    return { ...aim, window };
  }

  async #openWindow(id: number | undefined): Promise<JudgedWindow> {
    const window = (await this.#control.windows()).find((each) =>
      id === undefined ? each.active : each.id === id,
    );
    if (!window) throw new DesktopError('refused', 'That window is not on show. Get the screen info again.');
    if (window.protected) throw new DesktopError('refused', 'That window is protected, and is never read.');
    return window;
  }

  #ask(question: Question): Promise<Outcome> {
    const reader = (this.#reader ??= startChild('reader').on('error', () => {}));
    const lines: string[] = [];
    return new Promise<Outcome>((resolve) => {
      const finish = (outcome: Omit<Outcome, 'lines'>): void => {
        clearTimeout(timer);
        reader.off('message', onAnswer).off('exit', giveUp);
        resolve({ ...outcome, lines });
      };
      const giveUp = (): void => {
        this.#endReader();
        finish({});
      };
      const onAnswer = (answer: Answer): void => {
        if ('line' in answer) lines.push(answer.line);
        else finish(answer);
      };
      const timer = setTimeout(giveUp, DEADLINE_MS);
      reader.on('message', onAnswer).once('exit', giveUp).send(question);
    }).finally(() => this.#control.signal.throwIfAborted());
  }

  #endReader(): void {
    this.#reader?.kill('SIGKILL');
    this.#reader = undefined;
  }
}
