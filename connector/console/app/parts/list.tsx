import type { ComponentChildren, VNode } from 'preact';
import { Icon, Tile, type IconName, type Tone } from './icon.tsx';

interface SectionProps {
  title: string;
  aside?: ComponentChildren;
  note?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, aside, note, children }: SectionProps): VNode {
  return (
    <section class="section">
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
      {note && <p class="soft">{note}</p>}
    </section>
  );
}

export function Rows({ children }: { children: ComponentChildren }): VNode {
  return <ul class="card rows">{children}</ul>;
}

export interface RowContent {
  icon?: IconName;
  tone?: Tone;
  title: ComponentChildren;
  detail?: ComponentChildren;
  aside?: ComponentChildren;
}

export function RowBody({ icon, tone, title, detail, aside }: RowContent): VNode {
  return (
    <>
      {icon && <Tile icon={icon} tone={tone} />}
      <span class="row-text">
        <span class="row-title">{title}</span>
        {detail && <span class="row-detail">{detail}</span>}
      </span>
      {aside && <span class="row-aside">{aside}</span>}
    </>
  );
}

interface RowProps extends RowContent {
  href?: string;
  current?: boolean;
  onClick?: () => void;
}

export function Row({ href, current, onClick, ...content }: RowProps): VNode {
  const body = <RowBody {...content} />;
  const leading = (
    <>
      {body}
      <Icon name="next" />
    </>
  );
  if (href)
    return (
      <li>
        <a class="row" href={href} aria-current={current || undefined}>
          {leading}
        </a>
      </li>
    );
  if (onClick)
    return (
      <li>
        <button class="row" type="button" onClick={onClick}>
          {leading}
        </button>
      </li>
    );
  return <li class="row">{body}</li>;
}

export function Pill({ tone = 'plain', children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`pill ${tone}`}>{children}</span>;
}

/** Names with their values. One without a value is left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }): VNode {
  const known = Object.entries(of).filter(([, value]) => value);
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </>
      ))}
    </dl>
  );
}

/** `a · b`, leaving out the absent ones. */
export const dotted = (...parts: (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join(' · ');
