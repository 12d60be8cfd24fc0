import { createScanner, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { Refusal } from '../../../policy/refusal.ts';

const end = (node: Node): number => node.offset + node.length;

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

export const splice = (text: string, from: number, to: number, added = ''): string =>
  text.slice(0, from) + added + text.slice(to);

/** A JSON document that is changed by small cuts, so that all the rest stays as its owner wrote it. */
export class JsonText {
  readonly text: string;
  readonly root: Node;

  constructor(text: string) {
    const errors: ParseError[] = [];
    const root = parseTree(text, errors, { allowTrailingComma: true });
    const [error] = errors;
    if (error) {
      const cause = printParseErrorCode(error.error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase();
      throw new Refusal(`it is not valid JSON on line ${lineAt(text, error.offset)} (${cause})`);
    }
    if (root?.type !== 'object') throw new Refusal('it is not a JSON object');
    this.text = text;
    this.root = root;
  }

  /** Of two equal keys the last counts, as it does for the agents. */
  at(path: readonly string[]): Node | undefined {
    return path.reduce<Node | undefined>(
      (node, key) =>
        node?.type === 'object'
          ? node.children?.findLast((pair) => pair.children?.[0]?.value === key)?.children?.[1]
          : undefined,
      this.root,
    );
  }

  /** The line of the first comment or closing comma, which JSON itself does not allow. */
  looseLine(): number | undefined {
    const errors: ParseError[] = [];
    parseTree(this.text, errors, { disallowComments: true });
    return errors[0] && lineAt(this.text, errors[0].offset);
  }

  source(node: Node): string {
    return this.text.slice(node.offset, end(node));
  }

  withSource(node: Node, source: string): JsonText {
    return new JsonText(splice(this.text, node.offset, end(node), source));
  }

  withValue(node: Node, value: unknown): JsonText {
    return this.withSource(node, this.#written(value, this.#indentAt(node.offset)));
  }

  /** Adds to the end of an array, or with `key` to the end of an object. */
  withAdded(container: Node, value: unknown, key?: string): JsonText {
    const { unit, eol } = this.#style();
    const last = container.children?.at(-1);
    const close = end(container) - 1;
    const contentEnd = this.text.slice(0, close).trimEnd().length;
    const isInline = last ? !this.text.slice(container.offset, close).includes('\n') : unit === '';
    const outer = this.#indentAt(container.offset);
    const indent =
      last && this.#indentAt(last.offset).length > outer.length ? this.#indentAt(last.offset) : outer + unit;
    const name = key === undefined ? '' : `${JSON.stringify(key)}:${unit && ' '}`;
    const entry = isInline
      ? (unit && ' ') + name + JSON.stringify(value)
      : eol + indent + name + this.#written(value, indent);
    if (contentEnd === container.offset + 1)
      return new JsonText(
        splice(this.text, contentEnd, close, isInline ? entry.trimStart() : entry + eol + outer),
      );
    if (!last) return new JsonText(splice(this.text, contentEnd, contentEnd, entry));
    if (this.#commaAfter(last) !== undefined)
      return new JsonText(splice(this.text, contentEnd, contentEnd, `${entry},`));
    return new JsonText(splice(splice(this.text, contentEnd, contentEnd, entry), end(last), end(last), ','));
  }

  /** Takes out a value with its key, the space before it and one comma: the reverse of `withAdded`. */
  without(value: Node): JsonText {
    const node = value.parent?.type === 'property' ? value.parent : value;
    const siblings = node.parent?.children ?? [];
    const previous = siblings[siblings.indexOf(node) - 1];
    const [after, before] = [this.#commaAfter(node), previous && this.#commaAfter(previous)];
    const start = this.text.slice(0, node.offset).trimEnd().length;
    const text = splice(
      after === undefined ? this.text : splice(this.text, after, after + 1),
      start,
      end(node),
    );
    return new JsonText(
      after === undefined && before !== undefined ? splice(text, before, before + 1) : text,
    );
  }

  #commaAfter(node: Node): number | undefined {
    const scanner = createScanner(this.text, true);
    scanner.setPosition(end(node));
    scanner.scan();
    return this.text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
  }

  #indentAt(offset: number): string {
    return /^[ \t]*/.exec(this.text.slice(this.text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
  }

  /** No unit means a document on one line. */
  #style(): { unit: string; eol: string } {
    const last = this.root.children?.at(-1);
    const isOneLine = last && !this.source(this.root).includes('\n');
    const unit = isOneLine ? '' : (last && this.#indentAt(last.offset)) || '  ';
    return { unit, eol: this.text.includes('\r\n') ? '\r\n' : '\n' };
  }

  #written(value: unknown, indent: string): string {
    const { unit, eol } = this.#style();
    return JSON.stringify(value, undefined, unit).replaceAll('\n', eol + indent);
  }
}
