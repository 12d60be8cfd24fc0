import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { useAction } from './action.ts';
import { Button } from './button.tsx';
import { Form } from './fields.tsx';
import { Failure } from './notice.tsx';

interface Props {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** A modal dialog: from the bottom edge on a phone, in the middle on a wide screen. */
export function Sheet({ title, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    return () => {
      if (opener instanceof HTMLElement) queueMicrotask(() => opener.focus());
    };
  }, []);
  return (
    <dialog
      class="sheet"
      ref={dialog}
      aria-labelledby={id}
      onClose={onClose}
      onClick={(event) => event.target === dialog.current && onClose()}
    >
      <div class="sheet-head">
        <h2 id={id} tabIndex={-1} autofocus>
          {title}
        </h2>
        <Button icon="close" label="Close" onClick={onClose} />
      </div>
      <div class="stack">{children}</div>
    </dialog>
  );
}

interface Acting extends Props {
  verb: string;
  /** The sheet closes once this succeeds, and otherwise says why not. */
  act: () => Promise<unknown>;
}

export function FormSheet({ verb, act, children, ...sheet }: Acting): VNode {
  const { busy, failure, run } = useAction();
  return (
    <Sheet {...sheet}>
      <Form onSubmit={() => run(() => act().then(sheet.onClose))}>
        {children}
        <Failure cause={failure} />
        <Button filled busy={busy}>
          {verb}
        </Button>
      </Form>
    </Sheet>
  );
}

/** Asks before something that cannot be undone. */
export function Confirm({ verb, act, children, ...sheet }: Acting): VNode {
  const { busy, failure, run } = useAction();
  return (
    <Sheet {...sheet}>
      <p>{children}</p>
      <Failure cause={failure} />
      <div class="buttons">
        <Button onClick={sheet.onClose}>Cancel</Button>
        <Button tone="bad" filled busy={busy} onClick={() => run(() => act().then(sheet.onClose))}>
          {verb}
        </Button>
      </div>
    </Sheet>
  );
}
