import type { Scene, Spot } from '../../../../desktop-helper/video/protocol.ts';
import { element, svg } from '../../../cards/element.ts';
import { type Failures, type Transport, TRANSPORT_NAMES, whyNotBetter } from '../transports.ts';
import type { Surface } from './link.ts';
import './live.css';

const ARROW = 'M1 1v15.5l4.2-4 2.7 6.3 2.8-1.2L8 11.4h5.7z';
const RIPPLE_MS = 1200;

function place(marker: HTMLElement | SVGElement, { x, y }: Spot): void {
  Object.assign(marker.style, { left: `${x * 100}%`, top: `${y * 100}%` });
}

/** The card's page: the picture with what is drawn over it, or else one line. */
export class View {
  readonly #name = element('h1', {}, 'Desktop');
  readonly #state = element('span', { class: 'state' });
  readonly #monitor = element('span', { class: 'monitor' });
  readonly #line = element('p', { class: 'line', role: 'status' });
  readonly #again = element('button', { class: 'again', type: 'button', hidden: '' }, 'Watch here');
  readonly #surface = element('div', { class: 'surface' });
  readonly #pointer = svg('svg', { class: 'pointer', viewBox: '0 0 15 20' }, svg('path', { d: ARROW }));
  readonly #picture = element('div', { class: 'picture', role: 'img' }, this.#surface, this.#pointer);
  readonly #caption = element('p', { class: 'caption', role: 'status' });
  readonly #transport = element('span', { class: 'transport' });
  readonly #why = element('p', { class: 'why' });
  readonly #main = element('main');
  #clicks: number[] = [];

  constructor(fullScreenButton: HTMLElement, onWatchHere: () => void) {
    const title = element('div', { class: 'title' }, this.#name, this.#state, this.#monitor);
    this.#main.append(
      element(
        'header',
        {},
        element('i', { class: 'lamp' }),
        title,
        this.#line,
        this.#again,
        fullScreenButton,
      ),
      element('div', { class: 'stage' }, this.#picture),
      element('footer', {}, this.#caption, this.#transport, this.#why),
    );
    this.#again.addEventListener('click', onWatchHere);
    this.collapse('Starting desktop control…');
    document.body.append(this.#main);
  }

  /** It stays one line until a picture comes, since most cards in an old chat will get none. */
  open(pcName: string): void {
    this.#name.textContent = pcName;
    this.#picture.ariaLabel = `The desktop of ${pcName}, live`;
    this.collapse(`Connecting to ${pcName}…`);
  }

  /** Takes the picture away, in case control has ended unseen. Its place is kept unless the loss has lasted. */
  showLoss(hasLasted: boolean): void {
    this.#surface.replaceChildren();
    this.showTransport(undefined, {});
    if (hasLasted) this.collapse(`${this.#name.textContent} does not answer. Trying again…`);
  }

  /** The last picture goes too: nothing of the desktop stays in the chat. */
  collapse(line: string, offersToWatch = false): void {
    this.#main.dataset.state = 'line';
    this.#line.textContent = line;
    this.#again.hidden = !offersToWatch;
    this.#surface.replaceChildren();
  }

  showPicture(surface: Surface): void {
    this.#surface.replaceChildren(surface);
    this.#main.dataset.state = 'live';
  }

  showTransport(transport: Transport | undefined, failures: Failures): void {
    if (!transport && this.#main.dataset.state === 'live') this.#main.dataset.state = 'waiting';
    this.#state.textContent = transport ? 'Live' : 'Reconnecting…';
    this.#transport.textContent = transport ? TRANSPORT_NAMES[transport] : '';
    this.#why.textContent = transport ? whyNotBetter(transport, failures).join(' ') : '';
  }

  showScene({ monitor, shape, pointer, caption, clicks }: Scene): void {
    this.#main.style.setProperty('--shape', String(shape));
    this.#monitor.textContent = monitor;
    const said = caption || 'Waiting for the first action';
    if (this.#caption.textContent !== said) this.#caption.textContent = said;
    this.#pointer.classList.toggle('shown', Boolean(pointer));
    if (pointer) place(this.#pointer, pointer);
    for (const click of clicks.filter(({ id }) => !this.#clicks.includes(id))) {
      const ripple = element('i', { class: 'click' });
      place(ripple, click);
      this.#pointer.before(ripple);
      setTimeout(() => ripple.remove(), RIPPLE_MS);
    }
    this.#clicks = clicks.map(({ id }) => id);
  }
}
