import type { ComponentChildren, VNode } from 'preact';
import { count } from '../../../../calls/phrases.ts';

const DIFF_LINES: Record<string, string> = { '+': 'good', '-': 'bad', '@': 'accent' };

/** The gateway writes out each invisible character in these brackets. */
function marked(line: string): ComponentChildren {
  return line.split(/(⟦U\+\w+⟧)/).map((part, index) => (index % 2 === 1 ? <mark>{part}</mark> : part));
}

/** Every character of a command or diff, in the order in which it is stored. It wraps, and never scrolls. */
export function Exact({ text, isDiff }: { text: string; isDiff: boolean }): VNode {
  const lines = text.split('\n');
  const signs = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return (
    <figure class={`exact ${isDiff || lines.length === 1 ? '' : 'numbered'}`}>
      {lines.length > 1 && (
        <figcaption>
          {isDiff ? `${count(signs('+'), 'line')} added, ${signs('-')} removed` : count(lines.length, 'line')}
        </figcaption>
      )}
      <pre translate={false}>
        {lines.map((line) => (
          <span class={isDiff ? DIFF_LINES[line.charAt(0)] : undefined}>{marked(`${line}\n`)}</span>
        ))}
      </pre>
    </figure>
  );
}
