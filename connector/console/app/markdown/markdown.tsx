// Markdown from the lexer's tokens straight to elements. No text is ever parsed as HTML.
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { CopyButton } from '../parts/copy.tsx';

/** The lexer takes quadratic time on some input, so anything longer is shown as it was written. */
const LONGEST = 20_000;

/** The lexer has no extensions here, so each token is one of its own. */
const isOwn = (token: Token): token is MarkedToken => typeof token.type === 'string';

function webAddress(href: string): URL | undefined {
  try {
    const url = new URL(href);
    return /^https?:$/.test(url.protocol) && url.origin !== location.origin ? url : undefined;
  } catch {
    return undefined;
  }
}

/** A link names the host that it really leads to, since its words may claim another. */
function link({ href, text }: Tokens.Link | Tokens.Image, words: ComponentChildren): ComponentChildren {
  const url = webAddress(href);
  if (!url) return <span title={href}>{words}</span>;
  const isPlain = text === href && href.startsWith(url.origin) && url.username === '';
  return (
    <>
      <a href={url.href} target="_blank" rel="noopener noreferrer">
        {words}
      </a>
      {!isPlain && <span class="soft"> ({url.host})</span>}
    </>
  );
}

function table({ header, rows }: Tokens.Table): VNode {
  return (
    <div class="scrolls" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {header.map((cell) => (
              <th class={cell.align ?? undefined}>{elements(cell.tokens)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell) => (
                <td class={cell.align ?? undefined}>{elements(cell.tokens)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function element(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'paragraph':
      return <p>{elements(token.tokens)}</p>;
    case 'heading':
      return <h2 class={token.depth > 2 ? 'minor' : undefined}>{elements(token.tokens)}</h2>;
    case 'code':
      return (
        <div class="code-block">
          <pre class="scrolls" tabIndex={0}>
            {token.text}
          </pre>
          <CopyButton text={token.text} what="this code" />
        </div>
      );
    case 'blockquote':
      return <blockquote>{elements(token.tokens)}</blockquote>;
    case 'list':
      return token.ordered ? (
        <ol start={Number(token.start)}>{elements(token.items)}</ol>
      ) : (
        <ul>{elements(token.items)}</ul>
      );
    case 'list_item':
      return <li>{elements(token.tokens)}</li>;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return table(token);
    case 'hr':
      return <hr />;
    case 'br':
      return <br />;
    case 'strong':
      return <strong>{elements(token.tokens)}</strong>;
    case 'em':
      return <em>{elements(token.tokens)}</em>;
    case 'del':
      return <del>{elements(token.tokens)}</del>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'link':
      return link(token, elements(token.tokens));
    case 'image':
      return link(token, `Image: ${token.text || 'not loaded'}`);
    case 'html':
      return token.block ? <p class="as-written">{token.raw.trimEnd()}</p> : token.raw;
    case 'text':
      return token.tokens ? elements(token.tokens) : token.text;
    case 'escape':
      return token.text;
  }
}

function elements(tokens: readonly Token[]): ComponentChildren[] {
  return tokens.filter(isOwn).map(element);
}

function rendered(text: string): ComponentChildren {
  const asWritten = <p class="as-written">{text}</p>;
  if (text.length > LONGEST) return asWritten;
  try {
    return elements(new Lexer({ gfm: true, breaks: true }).lex(text));
  } catch {
    // Nested deeper than the stack.
    return asWritten;
  }
}

export function Markdown({ text }: { text: string }): VNode {
  return useMemo(() => <div class="markdown">{rendered(text)}</div>, [text]);
}
