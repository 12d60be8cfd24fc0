import type { ComponentChildren, VNode } from 'preact';
import { Icon, Tile, type IconName, type Tone } from './icon.tsx';

interface Props {
  icon?: IconName;
  tone?: Tone;
  title?: string;
  action?: ComponentChildren;
  children?: ComponentChildren;
}

export function Notice({ icon = 'alert', tone = 'warn', title, action, children }: Props): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon name={icon} />
      <div>
        {title && <strong>{title}</strong>}
        <p>{children}</p>
        {action}
      </div>
    </div>
  );
}

export function Failure({ cause }: { cause: string | undefined }): VNode | null {
  return cause ? <Notice tone="bad">{cause}</Notice> : null;
}

/** What a screen shows in place of its content. */
export function Empty({ icon = 'info', tone = 'accent', title, action, children }: Props): VNode {
  return (
    <div class="empty">
      <Tile icon={icon} tone={tone} />
      <h2>{title}</h2>
      <p>{children}</p>
      {action}
    </div>
  );
}

export function Skeleton(): VNode {
  return (
    <div class="skeleton" role="status">
      <span class="unseen">Loading</span>
      <span />
      <span />
      <span />
    </div>
  );
}
