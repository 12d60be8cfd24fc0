import { App, applyDocumentTheme, applyHostStyleVariables } from '@modelcontextprotocol/ext-apps';
import { element, svg } from './element.ts';
import './card.css';

export interface Answer {
  text: string;
  isError: boolean;
  meta: Readonly<Record<string, unknown>>;
}

type ToolResult = Awaited<ReturnType<App['callServerTool']>>;

const EXPAND = 'M9.5 2.5h4v4M6.5 13.5h-4v-4M13.5 2.5 9 7M2.5 13.5 7 9';
const SHRINK = 'M13 7H9V3M3 9h4v4M9 7l4.5-4.5M7 9l-4.5 4.5';

const toAnswer = ({ content, isError, _meta }: ToolResult): Answer => ({
  text: content.map((part) => (part.type === 'text' ? part.text : '')).join(''),
  isError: isError === true,
  meta: _meta ?? {},
});

/** A card's link to the chat that shows it. It fires `visibility` when `isVisible` changes. */
export class Host extends EventTarget {
  /** Hidden where the host has no full screen. */
  readonly fullScreenButton = element('button', { class: 'icon', type: 'button', hidden: '' });
  readonly #app: App;
  #inView = true;
  #tornDown = false;

  constructor(name: string) {
    super();
    this.#app = new App({ name, version: '1' }, { availableDisplayModes: ['inline', 'fullscreen'] });
    const changed = (): void => void this.dispatchEvent(new Event('visibility'));
    this.#app.onhostcontextchanged = (): void => this.#follow();
    this.#app.onteardown = (): Record<string, never> => {
      this.#tornDown = true;
      changed();
      return {};
    };
    this.fullScreenButton.addEventListener('click', () => {
      const mode = document.documentElement.dataset.mode === 'fullscreen' ? 'inline' : 'fullscreen';
      void this.#app.requestDisplayMode({ mode }).then((granted) => this.#showMode(granted.mode));
    });
    document.addEventListener('visibilitychange', changed);
    // A long chat keeps its old cards alive, scrolled out of sight.
    new IntersectionObserver((entries) => {
      this.#inView = entries.at(-1)?.isIntersecting ?? true;
      changed();
    }).observe(document.documentElement);
  }

  get isVisible(): boolean {
    return this.#inView && !this.#tornDown && !document.hidden;
  }

  /** The result of the call that opened the card. */
  async open(): Promise<Answer> {
    const result = new Promise<ToolResult>((resolve) => (this.#app.ontoolresult = resolve));
    await this.#app.connect();
    this.#follow();
    return toAnswer(await result);
  }

  /** Rejects when the host cannot reach the PC. */
  async call(name: string, args: Record<string, unknown>): Promise<Answer> {
    return toAnswer(await this.#app.callServerTool({ name, arguments: args }));
  }

  #follow(): void {
    const { theme, styles, displayMode, availableDisplayModes } = this.#app.getHostContext() ?? {};
    if (theme) applyDocumentTheme(theme);
    if (styles?.variables) applyHostStyleVariables(styles.variables);
    this.fullScreenButton.hidden = !availableDisplayModes?.includes('fullscreen');
    this.#showMode(displayMode ?? 'inline');
  }

  #showMode(mode: string): void {
    const isFull = mode === 'fullscreen';
    document.documentElement.dataset.mode = mode;
    this.fullScreenButton.ariaLabel = isFull ? 'Leave full screen' : 'Full screen';
    this.fullScreenButton.replaceChildren(
      svg(
        'svg',
        { viewBox: '0 0 16 16', 'aria-hidden': 'true' },
        svg('path', { d: isFull ? SHRINK : EXPAND }),
      ),
    );
  }
}
