import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { encode } from 'uqr';
import type { DeviceView } from '../../../../owner/views.ts';
import { useLink, useNow } from '../../link/hooks.ts';
import { useDevices } from '../../link/shared-reads.ts';
import type { Data } from '../../link/tools.ts';
import { useAction } from '../../parts/action.ts';
import { Button } from '../../parts/button.tsx';
import { OneTimeCode } from '../../parts/copy.tsx';
import { ItemSheet } from '../../parts/item-sheet.tsx';
import { dotted, Facts, Pill, Row, Rows, Section } from '../../parts/list.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { Failure, Notice } from '../../parts/notice.tsx';
import { Sheet } from '../../parts/sheet.tsx';
import { fullTime, since } from '../../parts/time.ts';
import { PUSH_STATES, PushControls } from './this-device.tsx';

function QrCode({ text }: { text: string }): VNode {
  const { size, data } = encode(text, { border: 4 });
  const squares = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : '')));
  return (
    <svg class="qr-code" viewBox={`0 0 ${size} ${size}`} role="img" aria-label="QR code of the pairing link">
      <path d={squares.join('')} />
    </svg>
  );
}

function DeviceSheet({ device }: { device: DeviceView }): VNode {
  const { id, name, host, push, pushProblem, pairedAt, lastSeenAt } = device;
  const link = useLink();
  const { refresh } = useDevices();
  const isThis = id === link.deviceId;
  const removal = {
    verb: 'Revoke',
    offer: 'Revoke this device',
    consequence: `${isThis ? 'This is the device that you are using. ' : ''}It is cut off at once, and needs a new code to pair again.`,
    act: () => link.reply('revoke_device', { id }).then(refresh),
  };
  return (
    <ItemSheet name={name} list="/access" removal={removal}>
      {(pushProblem ?? push === 'dead') && (
        <Notice title={push === 'dead' ? PUSH_STATES.dead : 'The last push failed'}>
          {pushProblem ?? 'The push service dropped the subscription.'}
        </Notice>
      )}
      {isThis && <PushControls device={device} />}
      <div class="card padded">
        <Facts
          of={{
            'Last seen': lastSeenAt ? fullTime(lastSeenAt) : 'Never',
            Paired: fullTime(pairedAt),
            Address: host,
            Id: id,
          }}
        />
      </div>
    </ItemSheet>
  );
}

export function Devices({ openId }: { openId: string | undefined }): VNode {
  const link = useLink();
  const now = useNow(30_000);
  const devices = useDevices();
  const { busy, failure, run } = useAction();
  const [issued, setIssued] = useState<Data<'create_device_code'>>();
  const opened = devices.data?.find(({ id }) => id === openId);
  return (
    <Section
      title="Your devices"
      aside={
        <Button
          small
          tone="accent"
          icon="plus"
          busy={busy}
          onClick={() => run(async () => setIssued(await link.call('create_device_code', {})))}
        >
          Device
        </Button>
      }
    >
      <div class="stack">
        <Failure cause={failure} />
        <Loaded read={devices}>
          {(all) => (
            <Rows>
              {all.map(({ id, name, atThisPc, push, pushProblem, lastSeenAt }) => (
                <Row
                  key={id}
                  icon={atThisPc ? 'monitor' : 'phone'}
                  tone={push === 'dead' || pushProblem ? 'bad' : 'accent'}
                  href={`#/access/${id}`}
                  title={
                    <>
                      {name} {id === link.deviceId && <Pill tone="accent">This device</Pill>}
                    </>
                  }
                  detail={dotted(
                    PUSH_STATES[push],
                    id !== link.deviceId && lastSeenAt && `seen ${since(lastSeenAt, now)}`,
                  )}
                />
              ))}
            </Rows>
          )}
        </Loaded>
      </div>
      {opened && <DeviceSheet device={opened} />}
      {issued && (
        <Sheet title="Pair another device" onClose={() => setIssued(undefined)}>
          {issued.url.startsWith('https:') && <QrCode text={issued.link} />}
          <OneTimeCode code={issued.code} />
          <p class="soft">
            Open {issued.url} on the other device and type this code. It works once. Whoever pairs can approve
            anything.
          </p>
        </Sheet>
      )}
    </Section>
  );
}
