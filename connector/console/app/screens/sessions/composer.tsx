import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { size } from '../../../../calls/phrases.ts';
import type { SessionRow } from '../../../../tools/agents/reading/data.ts';
import { AGENT_NAMES } from '../../../../tools/agents/session.ts';
import { HOW_TO_CONFIRM } from '../../../../tools/agents/talking/data.ts';
import { useLink } from '../../link/hooks.ts';
import { useAction } from '../../parts/action.ts';
import { Button } from '../../parts/button.tsx';
import { Icon, type IconName } from '../../parts/icon.tsx';
import { Notice } from '../../parts/notice.tsx';
import { go } from '../../shell/place.ts';
import { attachmentsOf } from './attachments.ts';
import { accepted } from './delivery.ts';

interface Props {
  session: SessionRow;
  fork: boolean;
  onUnfork: () => void;
  onSent: () => Promise<void>;
}

function Chip({ icon, text, onRemove }: { icon: IconName; text: string; onRemove: () => void }): VNode {
  return (
    <li>
      <Icon name={icon} />
      <span>{text}</span>
      <Button icon="close" label={`Remove: ${text}`} onClick={onRemove} />
    </li>
  );
}

export function Composer({ session: { id, agent, state }, fork, onUnfork, onSent }: Props): VNode {
  const link = useLink();
  const [message, setMessage] = useState(link.drafts.get(id) ?? '');
  const [files, setFiles] = useState<File[]>([]);
  const [remark, setRemark] = useState<string>();
  const { busy, failure, run } = useAction();
  const stopping = useAction();
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const isEmpty = message.trim() === '' && files.length === 0;

  useLayoutEffect(() => {
    link.drafts.set(id, message);
    if (!box.current) return;
    box.current.style.height = 'auto';
    box.current.style.height = `${box.current.scrollHeight + 2}px`;
  }, [message]);

  const send = (confirm = false): void =>
    run(async () => {
      setRemark(undefined);
      const attachments = await attachmentsOf(files);
      const delivery = accepted(
        await link.call('reply_to_agent_session', { id, message, fork, confirm, attachments }),
      );
      link.drafts.delete(id);
      // What was typed or attached in the meantime stays.
      setMessage((now) => (now.startsWith(message) ? now.slice(message.length).trimStart() : now));
      setFiles((now) => now.filter((file) => !files.includes(file)));
      onUnfork();
      if (delivery.outcome !== 'delivered' && delivery.outcome !== 'started') setRemark(delivery.text);
      if (delivery.id && delivery.id !== id) go(`/sessions/${delivery.id}`);
      else await onSent();
    });
  const stop = (): void =>
    stopping.run(async () => {
      const { outcome, text } = await link.call('interrupt_agent_session', { id });
      setRemark(outcome === 'stopped' ? undefined : text);
      await onSent();
    });
  const onKeyDown = (event: KeyboardEvent): void => {
    // On a touch screen, Enter is the only way to a new line.
    if (
      event.key !== 'Enter' ||
      event.shiftKey ||
      event.isComposing ||
      matchMedia('(pointer: coarse)').matches
    )
      return;
    event.preventDefault();
    if (!isEmpty) send();
  };
  const attach = (added: FileList | null | undefined): void => setFiles([...files, ...(added ?? [])]);
  const cause = failure?.replace(HOW_TO_CONFIRM, '') ?? stopping.failure;

  return (
    <footer class="composer">
      {cause && (
        <Notice
          tone="bad"
          action={
            failure?.endsWith(HOW_TO_CONFIRM) && (
              <Button small onClick={() => send(true)}>
                Send anyway
              </Button>
            )
          }
        >
          {cause}
        </Notice>
      )}
      {remark && (
        <div role="status">
          <Notice icon="info" tone="accent">
            {remark}
          </Notice>
        </div>
      )}
      {(fork || files.length > 0) && (
        <ul class="chips">
          {fork && <Chip icon="branch" text="Sends to a new fork" onRemove={onUnfork} />}
          {files.map((file) => (
            <Chip
              icon="file"
              text={`${file.name}, ${size(file.size)}`}
              onRemove={() => setFiles(files.filter((other) => other !== file))}
            />
          ))}
        </ul>
      )}
      <div class="composer-row">
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            attach(currentTarget.files);
            currentTarget.value = '';
          }}
        />
        <Button icon="clip" label="Attach a photo or document" onClick={() => picker.current?.click()} />
        <textarea
          ref={box}
          class="input"
          rows={1}
          aria-label="Message"
          placeholder={`Reply to ${AGENT_NAMES[agent]}`}
          value={message}
          onInput={(event) => setMessage(event.currentTarget.value)}
          onKeyDown={onKeyDown}
          onPaste={(event) => attach(event.clipboardData?.files)}
        />
        {isEmpty && !busy && (state === 'working' || state === 'waiting') ? (
          <Button
            key="stop"
            icon="stop"
            label="Stop the turn"
            tone="bad"
            busy={stopping.busy}
            onClick={stop}
          />
        ) : (
          <Button
            key="send"
            icon="send"
            label="Send"
            filled
            busy={busy}
            disabled={isEmpty}
            onClick={() => send()}
          />
        )}
      </div>
    </footer>
  );
}
