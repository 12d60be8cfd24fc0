import type { ComponentChildren, VNode } from 'preact';
import { Icon, type IconName, type Tone } from './icon.tsx';
import { RowBody, type RowContent } from './list.tsx';

interface Props {
  icon?: IconName;
  /** The name of a button that shows only its icon. */
  label?: string;
  tone?: Tone;
  filled?: boolean;
  small?: boolean;
  busy?: boolean;
  disabled?: boolean;
  /** Without it, the button submits its form. */
  onClick?: () => void;
  children?: ComponentChildren;
}

export function Button({
  icon,
  label,
  tone,
  filled,
  small,
  busy,
  disabled,
  onClick,
  children,
}: Props): VNode {
  const classes = [
    'button',
    tone ?? (filled ? 'accent' : 'plain'),
    filled && 'filled',
    small && 'small',
    label && 'round',
  ];
  return (
    <button
      class={classes.filter(Boolean).join(' ')}
      type={onClick ? 'button' : 'submit'}
      aria-label={label}
      title={label}
      aria-busy={busy}
      disabled={disabled}
      onClick={onClick}
    >
      {busy ? <span class="spinner" /> : icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface SwitchProps extends RowContent {
  on: boolean;
  busy?: boolean;
  onToggle: () => void;
}

/** A whole row is the target. It shows what the PC says, so it moves only once the change is made. */
export function SwitchRow({ on, busy, onToggle, ...content }: SwitchProps): VNode {
  return (
    <li>
      <button class="row" type="button" role="switch" aria-checked={on} aria-busy={busy} onClick={onToggle}>
        <RowBody {...content} />
        <span class="switch" />
      </button>
    </li>
  );
}
