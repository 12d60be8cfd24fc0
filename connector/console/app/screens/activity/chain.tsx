import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useServices } from '../../link/hooks.ts';
import { useValue } from '../../link/observable.ts';
import { useAction } from '../../parts/action.ts';
import { Button } from '../../parts/button.tsx';
import { Row, Rows } from '../../parts/list.tsx';
import { Notice } from '../../parts/notice.tsx';
import { Confirm } from '../../parts/sheet.tsx';

/** Nothing, while the audit log agrees with what this device saw before. */
export function ChainWarning(): VNode | null {
  const { chain } = useServices();
  const found = useValue(chain).data;
  const [isAsking, setAsking] = useState(false);
  if (!found || found.status === 'intact') return null;
  const isChanged = found.status === 'changed';
  return (
    <>
      <Notice
        tone={isChanged ? 'bad' : 'warn'}
        title={isChanged ? 'The audit log’s history has changed' : 'The audit log cannot be compared'}
        action={
          <Button small onClick={() => setAsking(true)}>
            Trust it from here on
          </Button>
        }
      >
        {found.message}
      </Notice>
      {isAsking && (
        <Confirm
          title="Trust the log as it is now?"
          verb="Trust it"
          act={() => chain.accept(found.head)}
          onClose={() => setAsking(false)}
        >
          This device then forgets what it saw before. Unless you restored or moved Homeport’s state yourself,
          first run homeport audit verify on the PC. A log that is broken within itself keeps this warning.
        </Confirm>
      )}
    </>
  );
}

export function ChainStatus(): VNode | null {
  const { chain } = useServices();
  const { data, failure } = useValue(chain);
  const { busy, run } = useAction();
  useEffect(() => chain.checkSoon(), []);
  if (data && data.status !== 'intact') return null;
  const again = (
    <Button small busy={busy} onClick={() => run(() => chain.refresh())}>
      Check
    </Button>
  );
  return (
    <Rows>
      {data && !failure ? (
        <Row
          icon="shield"
          tone="good"
          title="History is intact"
          detail={`Up to record ${data.head.seq.toLocaleString()}`}
          aside={again}
        />
      ) : (
        <Row
          icon="shield"
          title={failure ? 'History was not checked' : 'Checking the history…'}
          detail={failure ?? 'Against what was seen here'}
          aside={again}
        />
      )}
    </Rows>
  );
}
