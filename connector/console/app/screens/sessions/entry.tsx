import type { VNode } from 'preact';
import type { Entry } from '../../../../tools/agents/session.ts';
import { Markdown } from '../../markdown/markdown.tsx';
import { Icon } from '../../parts/icon.tsx';
import { fullTime } from '../../parts/time.ts';

const MARKS = { done: 'check', failed: 'close', declined: 'ban' } as const;

export function EntryView({ role, text, time, tool, outcome = 'done' }: Entry): VNode {
  if (role === 'note') return <p class="entry-note">{text}</p>;
  if (role === 'tool') {
    return (
      <p class={`tool-call ${outcome}`}>
        {outcome === 'running' ? <span class="spinner" /> : <Icon name={MARKS[outcome]} />}
        <span>
          <b>{tool}</b> <code>{text}</code>
          <span class="unseen">, {outcome}</span>
        </span>
      </p>
    );
  }
  if (role === 'assistant')
    return (
      <div class="said">
        <span class="unseen">The agent:</span>
        <Markdown text={text} />
      </div>
    );
  // The label that Homeport puts on a relayed message is for the agent. The owner needs only who sent it.
  const [, label, words = text] =
    /^\[Homeport: (from [^\]]{1,200}?)\. (?:Lines|Relayed)[^\]]{1,200}\]\s*(.*)$/s.exec(text) ?? [];
  return (
    <div class={'bubble'} onPointerEnter={(event) => (event.currentTarget.title = fullTime(time))}>
      {(label ?? role === 'peer') ? (
        <small>
          {label ? `Relayed ${label.replace(/^from the owner$/, 'from you')}` : 'From another session'}
        </small>
      ) : (
        <span class="unseen">You:</span>
      )}
      <p class="as-written">{words}</p>
    </div>
  );
}
