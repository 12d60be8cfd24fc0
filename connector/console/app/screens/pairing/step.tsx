import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Tile, type IconName, type Tone } from '../../parts/icon.tsx';

interface Props {
  icon?: IconName;
  tone?: Tone;
  title: string;
  lead: ComponentChildren;
  children: ComponentChildren;
}

export function Step({ icon, tone = 'accent', title, lead, children }: Props): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus(), [icon]);
  return (
    <main class="step">
      <header>
        {icon ? (
          <Tile icon={icon} tone={tone} />
        ) : (
          <img src="/icon.svg" alt="Homeport" width={72} height={72} />
        )}
        <h1 ref={heading} tabIndex={-1}>
          {title}
        </h1>
        <p>{lead}</p>
      </header>
      <div class="stack">{children}</div>
    </main>
  );
}
