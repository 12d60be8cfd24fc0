import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useLink } from '../../link/hooks.ts';
import { testPush, turnOnPush } from '../../link/push.ts';
import { useAction } from '../../parts/action.ts';
import { Button } from '../../parts/button.tsx';
import { Failure } from '../../parts/notice.tsx';
import { Step } from './step.tsx';

export function PushStep({ onDone }: { onDone: () => void }): VNode {
  const link = useLink();
  const { busy, failure, run } = useAction();
  const [hasArrived, setArrived] = useState(false);
  const turnOn = async (): Promise<void> => {
    await turnOnPush(link);
    await testPush(link);
    setArrived(true);
  };
  if (hasArrived) {
    return (
      <Step
        icon="check"
        tone="good"
        title="The test push arrived"
        lead={`${link.pcName.value} can now reach you here, even when this app is closed.`}
      >
        <Button filled onClick={onDone}>
          Open the console
        </Button>
      </Step>
    );
  }
  return (
    <Step
      icon="bell"
      title="Paired. Now, notifications"
      lead="Hear at once when a chat asks for approval or a job breaks. A test push shows that it works."
    >
      <Failure cause={failure} />
      <Button filled busy={busy} onClick={() => run(turnOn)}>
        {busy ? 'Waiting for the test push' : 'Turn on notifications'}
      </Button>
      <Button onClick={onDone}>Not now</Button>
    </Step>
  );
}
