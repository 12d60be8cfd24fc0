import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Notification, Severity } from '../../../../owner/views.ts';
import { useLink, useRead } from '../../link/hooks.ts';
import type { Data } from '../../link/tools.ts';
import { Select } from '../../parts/fields.tsx';
import { dotted, Pill, Row, type RowContent } from '../../parts/list.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { Empty } from '../../parts/notice.tsx';
import { clockTime } from '../../parts/time.ts';
import { History, type Page } from './history.tsx';

const LOOKS: Record<Severity, Pick<RowContent, 'icon' | 'tone'>> = {
  info: { icon: 'info', tone: 'plain' },
  important: { icon: 'bell', tone: 'accent' },
  critical: { icon: 'alert', tone: 'bad' },
};
const FILTERS = [
  ['', 'All notifications'],
  ['critical', 'Critical'],
  ['important', 'Important'],
  ['info', 'Info'],
] as const;

const pageOf = ({ notifications, next }: Data<'read_notifications'>): Page<Notification> => ({
  items: notifications,
  next,
});

export function Notifications(): VNode {
  const link = useLink();
  const [severity, setSeverity] = useState<Severity | ''>('');
  const query = { limit: 50, severity: severity || undefined };
  const newest = useRead('read_notifications', query, { on: ['notifications'], calmMs: 300 });
  // They count as seen once they are listed, but keep their mark for this visit.
  const fresh = useRef(new Set<number>()).current;
  const see = async (listed: Notification[]): Promise<void> => {
    const ids = listed.filter(({ seen }) => !seen).map(({ id }) => id);
    for (const id of ids) fresh.add(id);
    // If this fails they stay unseen, and are marked at the next read.
    if (ids.length > 0 && !document.hidden)
      await link.reply('mark_notifications_seen', { ids }).catch(() => {});
  };
  useEffect(() => void see(newest.data?.notifications ?? []), [newest.data]);
  const older = async (before: number): Promise<Page<Notification>> => {
    const page = pageOf(await link.call('read_notifications', { ...query, before }));
    await see(page.items);
    return page;
  };
  const empty = (
    <Empty icon="bell" title={severity ? 'None of this kind' : 'No notifications yet'}>
      Requests, finished jobs and problems on the PC are listed here.
    </Empty>
  );
  return (
    <div class="stack whole-rows">
      <Select bare label="Severity" options={FILTERS} value={severity} onChange={setSeverity} />
      <Loaded read={newest}>
        {(data) => (
          <History key={severity} newest={pageOf(data)} older={older} empty={empty}>
            {({ id, severity: level, message, source, time, link: place, seen }) => (
              <Row
                key={id}
                {...LOOKS[level]}
                title={message}
                detail={
                  <>
                    {(!seen || fresh.has(id)) && <Pill tone="accent">New</Pill>}{' '}
                    {dotted(clockTime(time), source, level === 'critical' && level)}
                  </>
                }
                href={place && place !== '/activity' ? `#${place}` : undefined}
              />
            )}
          </History>
        )}
      </Loaded>
    </div>
  );
}
