// What the person reads on the card about each thing that the chat does.
import type { Action, Method, Params } from '../../../desktop-helper/protocol.ts';
import { errorMessage } from '../../../policy/refusal.ts';
import { count } from '../../calls/phrases.ts';
import type { Control } from '../../helper/control.ts';
import { recordedChord } from '../desktop/keys.ts';

export type Acted = Params<'acted'>;

const LOOKS: Partial<Record<Method, string>> = { capture: 'Took a screenshot', read: 'Read the window' };
const CLICKS = ['Clicked', 'Double-clicked', 'Triple-clicked'];

const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
const characters = (text: string): string => count(Array.from(text).length, 'character');

/** Like the audit log, it never spells out what is typed, which may be a password. */
function described(action: Action): Acted {
  if (action.kind === 'type') return { caption: `Typed ${characters(action.text)}` };
  if (action.kind === 'move') return { caption: 'Moved the pointer' };
  if (action.kind === 'drag') return { caption: 'Dragged' };
  if (action.kind === 'press') {
    const isShown = typeof recordedChord(action.keys.join('+')) === 'string';
    return { caption: `Pressed ${isShown ? action.keys.map(capitalised).join('+') : 'a key'}` };
  }
  if (action.kind === 'scroll') {
    const { dx, dy } = action;
    const [back, forth, notches] = dy === 0 ? ['left', 'right', dx] : ['up', 'down', dy];
    return { caption: `Scrolled ${notches < 0 ? back : forth}` };
  }
  const { button, at } = action;
  const caption = button === 'left' ? CLICKS[action.count - 1] : `${capitalised(button)}-clicked`;
  return { caption: caption ?? 'Clicked', click: 'element' in at ? 'pointer' : at };
}

export function followActions(control: Control, onActed: (acted: Acted) => void): void {
  control.on('asked', (method, params, answer) => {
    const action = 'kind' in params && typeof params.kind === 'string' ? params : undefined;
    const look = LOOKS[method];
    const done = action ? described(action) : look && { caption: look };
    if (!done) return;
    if (action?.kind === 'type') onActed({ caption: `Typing ${characters(action.text)}…` });
    answer.then(
      () => onActed(done),
      () => onActed({ caption: 'An action was refused' }),
    );
  });
}

/** A lease's ending is worded for the model. The card's reader is the owner, and wants one line. */
export function endingForOwner(reason: unknown): string {
  const [ended = '', cause = ''] = errorMessage(reason).split(/(?<=\.) /);
  const reworded = cause
    .replace(/^You /, 'The chat ')
    .replace(/\b([Tt])he owner('s)?/, (_, initial: string, possessive?: string) => {
      return `${initial === 'T' ? 'You' : 'you'}${possessive ? 'r' : ''}`;
    })
    .replace(/ \(limits\.\w+\)/, '');
  return `${ended} ${reworded}`;
}
