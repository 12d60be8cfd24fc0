import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useLink } from '../../link/hooks.ts';
import { useValue } from '../../link/observable.ts';
import { isAppleMobile, isInstalled } from '../../link/push.ts';
import { leaveFor } from '../../shell/place.ts';
import { CodeStep } from './code-step.tsx';
import { InstallStep } from './install-step.tsx';
import { PushStep } from './push-step.tsx';

export function Pairing({
  linkedCode,
  onDone,
}: {
  linkedCode: string | undefined;
  onDone: () => void;
}): VNode {
  const link = useLink();
  const isPaired = useValue(link.connection) !== 'unpaired';
  const [mustInstall, setMustInstall] = useState(isAppleMobile() && !isInstalled());
  useEffect(() => {
    document.title = 'Homeport · Pairing';
    // Only for the PC's name. If it is out of reach, pairing says so.
    link.hello().catch(() => {});
  }, []);
  const finish = (): void => {
    if (linkedCode) leaveFor('/');
    onDone();
  };
  if (isPaired) return <PushStep onDone={finish} />;
  if (mustInstall) return <InstallStep code={linkedCode} onSkip={() => setMustInstall(false)} />;
  return <CodeStep key={linkedCode} linkedCode={linkedCode} />;
}
