import type { VNode } from 'preact';
import { count } from '../../../../calls/phrases.ts';
import type { Digest, DigestItem } from '../../../../owner/views.ts';
import { useLink, useRead } from '../../link/hooks.ts';
import { useValue } from '../../link/observable.ts';
import { useWaiting } from '../../link/shared-reads.ts';
import { Row, Rows, Section, type RowContent } from '../../parts/list.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { Screen } from '../../shell/screen.tsx';
import { PushWarning } from '../access/this-device.tsx';
import { ChainWarning } from '../activity/chain.tsx';
import { WaitingRow } from '../approvals/rows.tsx';
import { Desktop, PauseSwitch, Presence } from './controls.tsx';
import { Health } from './health.tsx';

const LOOKS: Record<DigestItem['state'], Pick<RowContent, 'icon' | 'tone'>> = {
  waiting: { icon: 'question', tone: 'warn' },
  wrong: { icon: 'alert', tone: 'bad' },
  working: { icon: 'pulse', tone: 'good' },
};

function Items({ digest }: { digest: Digest }): VNode {
  // These come from their own read, which is quicker than the digest.
  const approvals = useWaiting().data ?? [];
  const rows = (state: DigestItem['state']): VNode[] =>
    digest.items
      .filter((item) => item.state === state && !item.link?.startsWith('/approvals'))
      .map(({ text, link }) => (
        <Row key={text} {...LOOKS[state]} title={text} href={link && link !== '/' ? `#${link}` : undefined} />
      ));
  const sections = Object.entries({
    'Waiting for you': [
      ...approvals.map((approval) => <WaitingRow key={approval.id} approval={approval} />),
      ...rows('waiting'),
    ],
    'Needs attention': rows('wrong'),
    Working: rows('working'),
  }).filter(([, items]) => items.length > 0);
  if (sections.length === 0)
    return (
      <Rows>
        <Row
          icon="check"
          tone="good"
          title="All quiet"
          detail="Nothing waits for you, and nothing is wrong."
        />
      </Rows>
    );
  return (
    <>
      {sections.map(([title, items]) => (
        <Section key={title} title={title}>
          <Rows>{items}</Rows>
        </Section>
      ))}
    </>
  );
}

export function Home(): VNode {
  const link = useLink();
  const digest = useRead(
    'get_digest',
    {},
    {
      on: ['approvals', 'notifications', 'state', 'health', 'watches', 'sessions'],
      calmMs: 2000,
      everyMs: 30_000,
    },
  );
  const waiting = useWaiting().data?.length ?? 0;
  const wrong = digest.data?.items.filter(({ state }) => state === 'wrong').length ?? 0;
  const news = [
    waiting > 0 && count(waiting, 'request waits', 'requests wait'),
    wrong > 0 && count(wrong, 'problem'),
  ];
  const state = {
    online: news.filter(Boolean).join(', ') || 'Connected',
    offline: 'Reconnecting…',
    connecting: 'Connecting…',
    unpaired: '',
  };
  return (
    <Screen wide title={useValue(link.pcName)} subtitle={state[useValue(link.connection)]}>
      <Loaded read={digest}>
        {(data) => (
          <div class="columns">
            <div>
              <PauseSwitch paused={data.paused} onChanged={digest.refresh} />
              <ChainWarning />
              <Items digest={data} />
              <PushWarning />
            </div>
            <div>
              <Health />
              <Section title="At the PC">
                <Rows>
                  <Desktop holder={data.desktop} onChanged={digest.refresh} />
                  <Presence />
                </Rows>
              </Section>
            </div>
          </div>
        )}
      </Loaded>
    </Screen>
  );
}
