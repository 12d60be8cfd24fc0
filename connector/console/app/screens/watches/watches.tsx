import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { WatchView } from '../../../../tools/watches/view.ts';
import { useLink, useNow, useRead } from '../../link/hooks.ts';
import { Button } from '../../parts/button.tsx';
import type { Tone } from '../../parts/icon.tsx';
import { ItemSheet } from '../../parts/item-sheet.tsx';
import { dotted, Facts, Pill, Row, Rows, Section } from '../../parts/list.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { Empty } from '../../parts/notice.tsx';
import { fullTime, since } from '../../parts/time.ts';
import type { PlaceProps } from '../../shell/place.ts';
import { Screen } from '../../shell/screen.tsx';
import { iconOf, NewWatch } from './new-watch.tsx';

const STATES: Record<WatchView['state'], { name: string; tone: Tone }> = {
  ok: { name: 'Watching', tone: 'good' },
  firing: { name: 'Firing', tone: 'warn' },
  broken: { name: 'Cannot run', tone: 'bad' },
  paused: { name: 'Paused', tone: 'plain' },
  ended: { name: 'Ended', tone: 'plain' },
};
const EVENTS = { fired: 'fired', recovered: 'recovered', broken: 'failed' };
const FRESH = { on: ['watches'], calmMs: 500, everyMs: 30_000 } as const;

function WatchSheet({ watch, onRemoved }: { watch: WatchView; onRemoved: () => Promise<void> }): VNode {
  const { id, name, state, watching, status, creator, createdAt, wake, once, latest } = watch;
  const link = useLink();
  const removal = {
    verb: 'Remove',
    offer: 'Remove this watch',
    consequence: 'You will hear no more from it. What it watches is not touched.',
    act: () => link.reply('remove_status_watch', { id }).then(onRemoved),
  };
  const facts = {
    State: <Pill tone={STATES[state].tone}>{STATES[state].name}</Pill>,
    Watches: dotted(watching, once && 'once'),
    'Last check': status,
    Wakes: wake && <a href={`#/sessions/${wake}`}>{wake}</a>,
    Created: `${fullTime(createdAt)}, by ${creator.kind === 'owner' ? 'you' : creator.name}`,
  };
  return (
    <ItemSheet name={name} list="/watches" removal={state === 'ended' ? undefined : removal}>
      <div class="card padded">
        <Facts of={facts} />
      </div>
      {latest && (
        <Section title="Latest event" aside={<span class="soft">{fullTime(latest.time)}</span>}>
          <p class="card padded as-written">{latest.text}</p>
        </Section>
      )}
    </ItemSheet>
  );
}

export function Watches({ id }: PlaceProps): VNode {
  const now = useNow(30_000);
  const active = useRead('list_status_watches', {}, FRESH);
  const ended = useRead('list_status_watches', { ended: true }, FRESH).data ?? [];
  const [isCreating, setCreating] = useState(false);
  const opened = [...(active.data ?? []), ...ended].find((watch) => watch.id === id);
  const row = ({ id: own, type, name, state, status, watching, latest }: WatchView): VNode => {
    const { name: stateName, tone } = STATES[state];
    const news = state === 'broken' ? status : (latest?.text ?? watching);
    const detail = (
      <>
        {dotted(stateName, latest ? `${EVENTS[latest.kind]} ${since(latest.time, now)}` : 'no event yet')}
        <span class="second-line">{news}</span>
      </>
    );
    return (
      <Row key={own} icon={iconOf(type)} tone={tone} title={name} detail={detail} href={`#/watches/${own}`} />
    );
  };
  return (
    <Screen
      title="Watches"
      actions={<Button icon="plus" label="New watch" filled onClick={() => setCreating(true)} />}
    >
      <Loaded read={active}>
        {(watches) => (
          <>
            {watches.length > 0 ? (
              <Rows>{watches.map(row)}</Rows>
            ) : (
              <Empty
                icon="eye"
                title="Nothing is watched"
                action={
                  <Button filled onClick={() => setCreating(true)}>
                    Add a watch
                  </Button>
                }
              >
                Hear when a build ends, a log shows an error or a disk fills. It costs no tokens.
              </Empty>
            )}
            {ended.length > 0 && (
              <Section title="Ended this week">
                <Rows>{ended.map(row)}</Rows>
              </Section>
            )}
          </>
        )}
      </Loaded>
      {opened && <WatchSheet watch={opened} onRemoved={active.refresh} />}
      {isCreating && <NewWatch onCreated={active.refresh} onClose={() => setCreating(false)} />}
    </Screen>
  );
}
