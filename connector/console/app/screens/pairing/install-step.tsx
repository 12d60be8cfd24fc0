import type { VNode } from 'preact';
import { Button } from '../../parts/button.tsx';
import { OneTimeCode } from '../../parts/copy.tsx';
import { Row } from '../../parts/list.tsx';
import { Step } from './step.tsx';

/** The Home Screen app has its own storage, so pairing here would leave it unpaired. */
export function InstallStep({ code, onSkip }: { code: string | undefined; onSkip: () => void }): VNode {
  return (
    <Step
      title="Add Homeport to your Home Screen"
      lead="On an iPhone or iPad, notifications work only from there."
    >
      <ol class="card rows">
        <Row icon="share" tone="accent" title="1. Tap Share" detail="In Safari’s toolbar, or under •••" />
        <Row icon="plus" tone="accent" title="2. Tap Add to Home Screen" />
        <Row
          icon="key"
          tone="accent"
          title="3. Open Homeport there"
          detail={code ? 'It asks for this code:' : 'It asks for the code that your PC shows'}
        />
      </ol>
      {code && <OneTimeCode code={code} />}
      <Button onClick={onSkip}>Pair here, with no notifications</Button>
    </Step>
  );
}
