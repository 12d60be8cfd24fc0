// Every input, checked against the window that would get it just before it is sent.
import { type BackEnd, DesktopError } from './back-end.ts';
import type { Control } from './control.ts';
import type { Elements } from './elements.ts';
import type { JudgedWindow } from './protection.ts';
import type { Action, Button, Point, Target } from './protocol.ts';
import { contains } from './rectangles.ts';

/** No more than this is sent between two looks at the owner's input and at the focus. */
const BURST = 32;
/** Keys that wait in a program's queue cannot be called back, so a long text goes no faster than programs take it. */
const UNPACED_CHARACTERS = 256;
const CHARACTER_MS = 3;
const FOCUS_MS = 500;
const DRAG_STEPS = 10;
const DRAG_STEP_MS = 15;
const TYPED_KEYS: Record<string, string> = { '\n': 'enter', '\t': 'tab' };

const refuse = (message: string): DesktopError => new DesktopError('refused', message);

function checkOpen(window: JudgedWindow | undefined): void {
  if (window?.shell) {
    throw refuse(
      "That would reach the desktop's own switcher, menu or prompt, which is protected. Close it with escape or a click elsewhere, or ask the owner.",
    );
  }
  if (window?.protected) {
    throw refuse(
      'That would reach a protected window, which gets no input. Use another window, or ask the owner.',
    );
  }
  if (window?.elevated) throw refuse('That window runs as administrator, so the system gives it no input.');
}

async function checkPoint(control: Control, point: Point): Promise<JudgedWindow | undefined> {
  if (!control.monitors.some(({ bounds }) => contains(bounds, point)))
    throw refuse('That position is on no monitor.');
  const [windows, id] = await Promise.all([
    control.windows(),
    control.use((system) => system.windowAt(point)),
  ]);
  const window = windows.find((each) => each.id === id);
  // The system's answer passes over some windows, such as one that a dialog has disabled.
  const above = window ? windows.slice(0, windows.indexOf(window)) : windows;
  const passedOver = above.filter(({ bounds }) => contains(bounds, point));
  // A frame or a surface that is not listed may still be part of a protected window.
  checkOpen(window ? passedOver.find((each) => each.protected) : passedOver[0]);
  checkOpen(window);
  checkGrab(windows);
  return window;
}

/** A launcher or a menu takes all input without having the focus. */
function checkGrab(windows: JudgedWindow[]): void {
  checkOpen(windows.find((window) => window.popup && window.protected));
}

async function checkFocus(control: Control): Promise<number> {
  const windows = await control.windows();
  const active = windows.find((window) => window.active);
  checkGrab(windows);
  // A desktop shell's own prompts are not windows, and look like this.
  if (!active) throw refuse('No window has the keyboard. Click one first.');
  checkOpen(active);
  if (await isGrabbed(control)) {
    // An open menu holds the keyboard too. The holder is not named, so it must not be in doubt.
    const hasMenu = windows.some(({ popup, pid }) => popup && pid === active.pid);
    if (!hasMenu || windows.some((window) => window.protected)) {
      throw refuse(
        'A menu or another program holds the keyboard, so keys might reach a protected window. Use the mouse, or ask the owner.',
      );
    }
  }
  return active.id;
}

async function isGrabbed(control: Control): Promise<boolean> {
  return (await control.use(async (system) => system.keyboardGrabbed?.())) ?? false;
}

/** A shortcut or a closing menu holds the keyboard for a moment more. */
async function awaitFocus(control: Control): Promise<number> {
  const deadline = performance.now() + FOCUS_MS;
  while (performance.now() < deadline && (await isGrabbed(control))) {
    if ((await control.windows()).some(({ popup }) => popup)) break;
    await control.pause(5);
  }
  return checkFocus(control);
}

async function locate(
  control: Control,
  elements: Elements,
  target: Target,
  mayScroll = true,
): Promise<Point> {
  if (!('element' in target)) return { x: Math.round(target.x), y: Math.round(target.y) };
  const { point, window, inPopup } = await elements.locate(target.element, mayScroll);
  const reached = await checkPoint(control, point);
  if (reached?.popup) {
    if (inPopup && reached.pid === window.pid) return point;
    throw refuse(`An open menu or list covers ${target.element}. Close it first.`);
  }
  if (reached && reached.id !== window.id) {
    throw refuse(`Another window covers ${target.element}. Bring its window to the front first.`);
  }
  if (inPopup) throw refuse(`The menu or list that held ${target.element} has closed.`);
  return point;
}

/** Moves there and sends the input, and says which window it reached. */
function pointAt(
  control: Control,
  point: Point,
  input?: (system: BackEnd) => Promise<void>,
): Promise<JudgedWindow | undefined> {
  return control.atOnce(async () => {
    const window = await checkPoint(control, point);
    await control.use((system) => system.move(point));
    if (input) await control.use(input);
    return window;
  });
}

async function click(control: Control, point: Point, button: Button, count: number): Promise<void> {
  let window: JudgedWindow | undefined;
  for (let done = 0; done < count; done++) {
    window = await pointAt(control, point, (system) => system.button(button, true));
    await control.use((system) => system.button(button, false));
  }
  if (!window || window.popup || window.active) return;
  // The focus follows a moment later, and keys sent before that would go to the window that had it.
  const { id } = window;
  for (const deadline = performance.now() + FOCUS_MS; performance.now() < deadline; await control.pause(5)) {
    if ((await control.windows()).find((each) => each.id === id)?.active ?? true) return;
  }
}

async function drag(control: Control, from: Point, to: Point, button: Button): Promise<void> {
  await pointAt(control, from, (system) => system.button(button, true));
  try {
    // Programs take a jump for a click.
    for (let step = 1; step <= DRAG_STEPS; step++) {
      await control.pause(DRAG_STEP_MS);
      const along = (axis: 'x' | 'y'): number =>
        Math.round(from[axis] + ((to[axis] - from[axis]) * step) / DRAG_STEPS);
      // Control may end at any step, and what is dragged then drops there.
      await pointAt(control, { x: along('x'), y: along('y') });
    }
    await control.pause(DRAG_STEP_MS);
    await checkPoint(control, to);
  } catch (error) {
    await control.use((system) => system.move(from));
    throw error;
  } finally {
    await control.use((system) => system.button(button, false));
  }
}

async function typeLine(
  control: Control,
  characters: string[],
  onTyped: (count: number) => Promise<void>,
): Promise<void> {
  const window = await awaitFocus(control);
  for (let at = 0; at < characters.length;) {
    const ready = await control.use(async (system) => system.prepareTyping?.(characters.slice(at)));
    for (const end = at + (ready ?? characters.length); at < end && at < characters.length;) {
      const burst = characters.slice(at, Math.min(at + BURST, end));
      await control.atOnce(async () => {
        if ((await checkFocus(control)) !== window) throw refuse('Another window took the keyboard.');
        await control.use((system) => system.type(burst.join('')));
      });
      at += burst.length;
      await onTyped(burst.length);
    }
  }
}

async function type(control: Control, text: string): Promise<void> {
  if (/(?![\n\r\t])[\p{Cc}\p{Cs}]/u.test(text))
    throw refuse('The text holds a control character. Press keys instead.');
  let typed = 0;
  async function onTyped(count: number): Promise<void> {
    typed += count;
    if (typed > UNPACED_CHARACTERS) await control.pause(count * CHARACTER_MS);
  }
  try {
    for (const part of text.replaceAll(/\r\n?/g, '\n').match(/[\n\t]|[^\n\t]+/g) ?? []) {
      const key = Object.hasOwn(TYPED_KEYS, part) ? TYPED_KEYS[part] : undefined;
      if (key) await press(control, [key]).then(() => onTyped(1));
      else await typeLine(control, Array.from(part), onTyped);
    }
  } catch (error) {
    if (!(error instanceof DesktopError) || typed === 0) throw error;
    throw new DesktopError(error.code, `${error.message} Typing stopped after about ${typed} characters.`);
  }
}

/** A chat that opens the overview or a switcher could otherwise never leave it. Says whether one was open. */
async function closeShell(control: Control): Promise<boolean> {
  await control.use(async (system) => system.prepareTyping?.([]));
  return control.atOnce(async () => {
    const guarded = (await control.windows()).filter((window) => window.protected);
    const hasFocus = guarded.some(({ shell, active }) => shell && active);
    // The holder of the keyboard is not named, so no other protected window may be open.
    const isAlone = guarded.length > 0 && guarded.every(({ shell }) => shell);
    if (!hasFocus && !(isAlone && (await isGrabbed(control)))) return false;
    await control.use((system) => system.press(['escape']));
    return true;
  });
}

async function press(control: Control, keys: string[]): Promise<void> {
  const leavesDesktop = keys.some((key) => /^(?:f\d+|backspace|delete)$/.test(key));
  if (leavesDesktop && keys.includes('ctrl') && keys.includes('alt')) {
    throw refuse('Those keys are kept for the owner: they can end or leave the desktop session.');
  }
  if (keys.join() === 'escape' && (await closeShell(control))) return;
  await awaitFocus(control);
  const characters = keys.filter((key) => Array.from(key).length === 1);
  await control.use(async (system) => system.prepareTyping?.(characters));
  await control.atOnce(async () => {
    await checkFocus(control);
    await control.use((system) => system.press(keys));
  });
}

export async function act(control: Control, elements: Elements, action: Action): Promise<void> {
  if (action.kind === 'type') return type(control, action.text);
  if (action.kind === 'press') return press(control, action.keys);
  if (action.kind === 'drag') {
    // Scrolling to one end would move the other, which a position cannot follow.
    const from = await locate(control, elements, action.from, 'element' in action.to);
    const to = await locate(control, elements, action.to, false);
    await checkPoint(control, to);
    return drag(control, from, to, action.button);
  }
  const point = await locate(control, elements, action.kind === 'move' ? action.to : action.at);
  if (action.kind === 'click') return click(control, point, action.button, action.count);
  await pointAt(
    control,
    point,
    action.kind === 'scroll' ? (system) => system.scroll(action.dx, action.dy) : undefined,
  );
}
