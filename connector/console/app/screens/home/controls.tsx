import type { VNode } from 'preact';
import type { Digest } from '../../../../owner/views.ts';
import { useLink, useRead } from '../../link/hooks.ts';
import { useAction } from '../../parts/action.ts';
import { Button, SwitchRow } from '../../parts/button.tsx';
import { Segments } from '../../parts/fields.tsx';
import { Row, RowBody, Rows } from '../../parts/list.tsx';
import { Failure } from '../../parts/notice.tsx';

interface Changing {
  onChanged: () => Promise<void>;
}

export function PauseSwitch({ paused, onChanged }: Changing & { paused: boolean }): VNode {
  const link = useLink();
  const { busy, failure, run } = useAction();
  return (
    <div class={`pause stack ${paused ? 'warn' : 'accent'}`}>
      <Rows>
        <SwitchRow
          title={paused ? 'Paused' : 'Pause all chats'}
          detail={
            paused
              ? 'Every connector is refused. Resuming needs your passkey.'
              : 'Refuses every connector and ends its work at once.'
          }
          on={paused}
          busy={busy}
          onToggle={() => run(() => link.reply(paused ? 'resume' : 'pause', {}).then(onChanged))}
        />
      </Rows>
      <Failure cause={failure} />
    </div>
  );
}

export function Desktop({ holder, onChanged }: Changing & { holder: Digest['desktop'] }): VNode {
  const link = useLink();
  const { busy, failure, run } = useAction();
  if (!holder) return <Row icon="monitor" title="No chat controls the desktop" />;
  const stop = (): void => run(() => link.reply('stop_desktop_control', {}).then(onChanged));
  return (
    <Row
      icon="monitor"
      tone="warn"
      title={`${holder.name} controls the desktop`}
      detail={failure}
      aside={
        <Button small tone="bad" busy={busy} onClick={stop}>
          Stop
        </Button>
      }
    />
  );
}

const MODES = [
  ['auto', 'Detect'],
  ['home', 'Here'],
  ['away', 'Away'],
] as const;

export function Presence(): VNode {
  const link = useLink();
  const {
    data,
    failure: unknown,
    refresh,
  } = useRead('get_presence', {}, { on: ['state'], calmMs: 1000, everyMs: 60_000 });
  const { failure, run } = useAction();
  const title = data ? (data.atPc ? 'You are at the PC' : 'You are away') : 'Presence';
  return (
    <li>
      <div class="row">
        <RowBody
          icon="person"
          tone={data?.atPc ? 'good' : 'plain'}
          title={title}
          detail={data?.because ?? unknown ?? 'Asking…'}
        />
      </div>
      <div class="presence stack">
        <Segments
          label="Presence"
          options={MODES}
          value={data?.mode ?? 'auto'}
          onChange={(value) => run(() => link.reply('set_setting', { key: 'presence', value }).then(refresh))}
        />
        <Failure cause={failure} />
      </div>
    </li>
  );
}
