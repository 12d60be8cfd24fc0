import type { ComponentChildren, FunctionComponent, VNode } from 'preact';
import { useEffect, useErrorBoundary } from 'preact/hooks';
import { count } from '../../../calls/phrases.ts';
import { useLink } from '../link/hooks.ts';
import { useValue } from '../link/observable.ts';
import { useNewest, useWaiting } from '../link/shared-reads.ts';
import { causeOf } from '../parts/action.ts';
import { Icon, type IconName } from '../parts/icon.tsx';
import { Approvals } from '../screens/approvals/approvals.tsx';
import { Home } from '../screens/home/home.tsx';
import { Broken, lazy } from './lazy.tsx';
import type { PlaceProps } from './place.ts';

interface Tab {
  path: string;
  name: string;
  icon: IconName;
  View: FunctionComponent<PlaceProps>;
}

const HOME: Tab = { path: '', name: 'Home', icon: 'home', View: Home };
const TABS: readonly Tab[] = [
  HOME,
  { path: 'approvals', name: 'Approvals', icon: 'shield', View: Approvals },
  {
    path: 'sessions',
    name: 'Sessions',
    icon: 'chat',
    View: lazy(async () => (await import('../screens/sessions/sessions.tsx')).Sessions),
  },
  {
    path: 'watches',
    name: 'Watches',
    icon: 'eye',
    View: lazy(async () => (await import('../screens/watches/watches.tsx')).Watches),
  },
  {
    path: 'activity',
    name: 'Activity',
    icon: 'bell',
    View: lazy(async () => (await import('../screens/activity/activity.tsx')).Activity),
  },
  {
    path: 'access',
    name: 'Access',
    icon: 'key',
    View: lazy(async () => (await import('../screens/access/access.tsx')).Access),
  },
];

function Guarded({ children }: { children: ComponentChildren }): VNode {
  const caught: [unknown, unknown] = useErrorBoundary();
  return caught[0] ? <Broken>{causeOf(caught[0])}</Broken> : <>{children}</>;
}

export function Shell({ place }: { place: string }): VNode {
  const link = useLink();
  const connection = useValue(link.connection);
  const pcName = useValue(link.pcName);
  const [, path, id, part] = place.split('/');
  const current = TABS.find((tab) => tab.path === path) ?? HOME;
  const waiting = useWaiting().data?.length ?? 0;
  const counts: Record<string, number | undefined> = {
    approvals: waiting,
    activity: useNewest().data?.unseen,
  };

  useEffect(() => {
    // Desktop control keeps off any window whose title holds "Homeport". It comes first, since titles get cut.
    document.title = `Homeport · ${current.name}${waiting > 0 ? ` (${waiting})` : ''} · ${pcName}`;
    if ('setAppBadge' in navigator) navigator.setAppBadge(waiting).catch(() => {});
  }, [current, waiting, pcName]);

  return (
    <div class={`shell ${path === 'sessions' && id ? 'immersed' : ''}`}>
      <nav class="tabs" aria-label="Screens">
        <div class="brand">
          <img src="/icon.svg" alt="" width={36} height={36} />
          <p>
            <b>Homeport</b>
            <span class="soft">{pcName}</span>
          </p>
        </div>
        {TABS.map((tab) => {
          const amount = counts[tab.path] ?? 0;
          return (
            <a key={tab.path} href={`#/${tab.path}`} aria-current={tab === current ? 'page' : undefined}>
              <Icon name={tab.icon} />
              {tab.name}
              {amount > 0 && (
                <span class="count">
                  <span class="unseen">, </span>
                  {amount > 99 ? '99+' : amount}
                  <span class="unseen"> new</span>
                </span>
              )}
            </a>
          );
        })}
      </nav>
      <main>
        <Guarded key={current.path}>
          <current.View id={id || undefined} part={part} />
        </Guarded>
      </main>
      <p class="unseen" role="status">
        {connection === 'offline'
          ? `${pcName} cannot be reached.`
          : waiting > 0 && `${count(waiting, 'request waits', 'requests wait')} for you.`}
      </p>
    </div>
  );
}
