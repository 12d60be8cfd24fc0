import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from './button.tsx';

export function CopyButton({ text, what }: { text: string; what: string }): VNode {
  const [copied, setCopied] = useState<string>();
  const copy = (): void =>
    void navigator.clipboard.writeText(text).then(
      () => setCopied(text),
      () => setCopied(undefined),
    );
  const done = copied === text;
  return <Button icon={done ? 'check' : 'copy'} label={done ? 'Copied' : `Copy ${what}`} onClick={copy} />;
}

/** A one-time code, large enough to type from. */
export function OneTimeCode({ code }: { code: string }): VNode {
  return (
    <div class="card one-time-code">
      <code>{code}</code>
      <CopyButton text={code} what="the code" />
    </div>
  );
}
