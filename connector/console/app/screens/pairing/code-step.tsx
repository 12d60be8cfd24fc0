import { browserSupportsWebAuthn } from '@simplewebauthn/browser';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useLink } from '../../link/hooks.ts';
import { useValue } from '../../link/observable.ts';
import { isAppleMobile } from '../../link/push.ts';
import { useAction } from '../../parts/action.ts';
import { Button } from '../../parts/button.tsx';
import { AS_TYPED, Field, Form } from '../../parts/fields.tsx';
import { Failure, Notice } from '../../parts/notice.tsx';
import { Step } from './step.tsx';

function likelyName({ userAgent }: Navigator): string {
  if (isAppleMobile()) return userAgent.includes('iPhone') ? 'iPhone' : 'iPad';
  if (userAgent.includes('Android')) return userAgent.includes('Mobile') ? 'Android phone' : 'Android tablet';
  const system = /Windows|Mac|Linux/.exec(userAgent)?.[0];
  return system ? `Browser on ${system}` : 'Browser';
}

export function CodeStep({ linkedCode }: { linkedCode: string | undefined }): VNode {
  const link = useLink();
  const pcName = useValue(link.pcName);
  const [code, setCode] = useState(linkedCode ?? '');
  const [name, setName] = useState(likelyName(navigator));
  const { busy, failure, run } = useAction();
  const hasPasskeys = browserSupportsWebAuthn();
  const lead = linkedCode ? (
    'This device will approve what chats ask for, and hear when something needs you.'
  ) : (
    <>
      Run <code>homeport console</code> on the PC, and type the code that it shows.
    </>
  );
  return (
    <Step title={`Pair with ${pcName}`} lead={lead}>
      {link.deviceId && (
        <Notice title="This device is no longer paired">Its access was revoked. It needs a new code.</Notice>
      )}
      {!hasPasskeys && (
        <Notice tone="bad">
          This browser has no passkeys here. Open the address that homeport console shows in Safari, Chrome,
          Edge or Firefox.
        </Notice>
      )}
      <Form onSubmit={() => run(() => link.pair(code, name.trim()))}>
        <div class="field">
          <label for="code">Pairing code</label>
          <input
            {...AS_TYPED}
            id="code"
            class="input code"
            type="text"
            required
            autocapitalize="characters"
            placeholder="XXXX-XXXX-XXXX"
            value={code}
            onInput={(event) => setCode(event.currentTarget.value)}
          />
        </div>
        <Field
          label="Name of this device"
          hint="The audit log names it beside what you approve."
          required
          value={name}
          onChange={setName}
        />
        <Failure cause={failure} />
        <Button filled icon="lock" busy={busy} disabled={!hasPasskeys}>
          Pair with a passkey
        </Button>
      </Form>
    </Step>
  );
}
