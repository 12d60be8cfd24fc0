import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { DeviceView } from '../../../../owner/views.ts';
import { useLink } from '../../link/hooks.ts';
import { mayNotify, testPush, turnOnPush } from '../../link/push.ts';
import { useDevices } from '../../link/shared-reads.ts';
import { useAction } from '../../parts/action.ts';
import { Button, SwitchRow } from '../../parts/button.tsx';
import { Row, Rows } from '../../parts/list.tsx';
import { Failure, Notice } from '../../parts/notice.tsx';

export const PUSH_STATES: Record<DeviceView['push'], string> = {
  on: 'Notifications on',
  none: 'Notifications off',
  dead: 'Notifications stopped working',
};

/** The PC cannot know that the permission was taken back. */
const isBlocked = ({ push }: DeviceView): boolean => push === 'on' && !mayNotify();

/** On Home, so that a phone that has gone deaf does not pass for a quiet PC. */
export function PushWarning(): VNode | null {
  const link = useLink();
  const own = useDevices().data?.find(({ id }) => id === link.deviceId);
  if (!own || (own.push !== 'dead' && !own.pushProblem && !isBlocked(own))) return null;
  return (
    <Rows>
      <Row
        icon="bell"
        tone="bad"
        title="Pushes do not reach this device"
        detail="Turn them on again under Access."
        href={`#/access/${own.id}`}
      />
    </Rows>
  );
}

export function PushControls({ device }: { device: DeviceView }): VNode {
  const link = useLink();
  const { refresh } = useDevices();
  const toggling = useAction();
  const testing = useAction();
  const [hasArrived, setArrived] = useState(false);
  const isOn = device.push === 'on' && !isBlocked(device);
  const test = async (): Promise<void> => {
    setArrived(false);
    await testPush(link).finally(() => void refresh());
    setArrived(true);
  };
  return (
    <>
      <Rows>
        <SwitchRow
          title="Notifications"
          detail="Approvals, and what is important or critical"
          on={isOn}
          busy={toggling.busy}
          onToggle={() =>
            toggling.run(() => (isOn ? link.reply('set_push', {}) : turnOnPush(link)).then(refresh))
          }
        />
      </Rows>
      {isOn && (
        <Button tone="accent" icon="bell" busy={testing.busy} onClick={() => testing.run(test)}>
          Send a test push
        </Button>
      )}
      <Failure cause={toggling.failure ?? testing.failure} />
      {hasArrived && isOn && (
        <div role="status">
          <Notice icon="check" tone="good">
            The test push arrived.
          </Notice>
        </div>
      )}
    </>
  );
}
