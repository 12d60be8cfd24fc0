import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useLink } from '../link/hooks.ts';
import { useValue } from '../link/observable.ts';
import { Icon } from '../parts/icon.tsx';
import { Pill } from '../parts/list.tsx';

interface HeadProps {
  title: string;
  subtitle?: ComponentChildren;
  /** The place that the back arrow leads to. */
  back?: string | undefined;
  actions?: ComponentChildren;
}

export function ScreenHead({ title, subtitle, back, actions }: HeadProps): VNode {
  const isOffline = useValue(useLink().connection) === 'offline';
  const heading = useRef<HTMLHeadingElement>(null);
  // So that a screen reader announces the new screen, and the keyboard goes on from its top.
  useLayoutEffect(() => heading.current?.focus({ preventScroll: true }), []);
  return (
    <header>
      {back && (
        <a class="button round accent back" href={`#${back}`} aria-label="Back">
          <Icon name="back" />
        </a>
      )}
      <div>
        <h1 ref={heading} tabIndex={-1}>
          {title}
        </h1>
        {subtitle && <p>{subtitle}</p>}
      </div>
      {isOffline && (
        <Pill tone="warn">
          <Icon name="offline" />
          Offline
        </Pill>
      )}
      {actions}
    </header>
  );
}

export function Screen({
  wide,
  children,
  ...head
}: HeadProps & { wide?: boolean; children: ComponentChildren }): VNode {
  return (
    <div class={`screen ${head.back ? 'inner' : ''} ${wide ? 'wide' : ''}`}>
      <ScreenHead {...head} />
      <div class="screen-body" tabIndex={0} role="region" aria-label={head.title}>
        {children}
      </div>
    </div>
  );
}
