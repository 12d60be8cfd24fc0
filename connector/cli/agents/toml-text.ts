import { isDeepStrictEqual } from 'node:util';
import { getStaticTOMLValue, ParseError, parseTOML, type AST } from 'toml-eslint-parser';
import { Refusal } from '../../../policy/refusal.ts';
import { splice } from './json-text.ts';

/** A TOML document that is changed a table at a time, so that all the rest stays as its owner wrote it. */
export class TomlText {
  readonly text: string;
  readonly #program: AST.TOMLProgram;

  constructor(text: string) {
    this.text = text;
    try {
      this.#program = parseTOML(text, { tomlVersion: '1.1' });
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      throw new Refusal(`it is not valid TOML on line ${error.lineNumber} (${error.message})`);
    }
  }

  at(path: readonly string[]): unknown {
    return path.reduce<unknown>(
      (value, key) => (typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined),
      getStaticTOMLValue(this.#program),
    );
  }

  /** Whether a top-level key is set as `key = { … }`, to which no table can be added. */
  isInline(key: string): boolean {
    return this.#program.body[0].body.some(
      (node) => node.type === 'TOMLKeyValue' && getStaticTOMLValue(node.key).join('.') === key,
    );
  }

  /** The tables whose names start with `path`. */
  tables(path: readonly string[]): AST.TOMLTable[] {
    const all = this.#program.body[0].body.filter((node) => node.type === 'TOMLTable');
    return all.filter(({ resolvedKey }) => path.every((key, index) => resolvedKey[index] === key));
  }

  /** Where the value at `path` is written, whether under a table, a dotted key or an inline table. */
  #valueAt(path: readonly string[]): AST.TOMLContentNode | undefined {
    const within = (
      nodes: readonly (AST.TOMLKeyValue | AST.TOMLTable)[],
      above: readonly unknown[],
    ): AST.TOMLContentNode[] =>
      nodes.flatMap((node) => {
        if (node.type === 'TOMLTable') return within(node.body, node.resolvedKey);
        const here = [...above, ...getStaticTOMLValue(node.key)];
        if (isDeepStrictEqual(here, path)) return [node.value];
        return node.value.type === 'TOMLInlineTable' ? within(node.value.body, here) : [];
      });
    return within(this.#program.body[0].body, [])[0];
  }

  /** Takes the value at `path` from another document. Undefined unless both have one. */
  withValueOf(other: TomlText, path: readonly string[]): TomlText | undefined {
    const [old, next] = [this.#valueAt(path), other.#valueAt(path)];
    if (!old || !next) return undefined;
    if (isDeepStrictEqual(this.at(path), other.at(path))) return this;
    return new TomlText(splice(this.text, ...old.range, other.text.slice(...next.range)));
  }

  withTable(lines: readonly string[]): TomlText {
    const { text } = this;
    const eol = text[text.lastIndexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
    const table = lines.join(eol);
    if (text === '') return new TomlText(table + eol);
    return new TomlText(text.endsWith('\n') ? text + eol + table + eol : text + eol + eol + table);
  }

  /** The reverse of `withTable`, for the given tables and the blank line before each. */
  without(tables: readonly AST.TOMLTable[]): TomlText {
    let { text } = this;
    for (const { range } of tables.toReversed()) {
      const lead = /(?:\r?\n){0,2}[ \t]*$/.exec(text.slice(Math.max(0, range[0] - 100), range[0]))?.[0] ?? '';
      const rest =
        (lead.includes('\n') ? /^[^\r\n]*/ : /^[^\r\n]*(?:\r?\n){0,2}/).exec(text.slice(range[1]))?.[0] ?? '';
      text = splice(text, range[0] - lead.length, range[1] + rest.length);
    }
    return new TomlText(text);
  }

  /** Changes the last part of these tables' names, all at once. */
  renamed(tables: readonly AST.TOMLTable[], newName: (name: string) => string): TomlText {
    let { text } = this;
    for (const { key, resolvedKey } of tables.toReversed()) {
      const [name, [from, to]] = [String(resolvedKey.at(-1)), key.keys.at(-1)?.range ?? key.range];
      if (newName(name) !== name) text = splice(text, from, to, JSON.stringify(newName(name)));
    }
    return new TomlText(text);
  }
}
