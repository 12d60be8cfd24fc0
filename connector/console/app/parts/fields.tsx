import type { ComponentChildren, VNode } from 'preact';
import { useId } from 'preact/hooks';
import { Icon } from './icon.tsx';

interface Control<Value extends string = string> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
}

type Options<Value extends string> = readonly (readonly [value: Value, name: string])[];

interface FieldProps extends Control {
  name?: string;
  hint?: string | undefined;
  placeholder?: string | undefined;
  required?: boolean | undefined;
  /** Paths, patterns and commands are `exact`: a phone must not correct them. */
  kind?: 'words' | 'exact' | 'number' | 'paragraph' | undefined;
}

export const AS_TYPED = {
  autocapitalize: 'off',
  autocomplete: 'off',
  // In lower case Preact would set Safari's boolean property, which takes 'off' for true.
  autoCorrect: 'off',
  spellcheck: false,
} as const;

export function Field({ label, value, onChange, hint, kind = 'words', ...rest }: FieldProps): VNode {
  const id = useId();
  const shared = { ...rest, id, value, class: 'input', 'aria-describedby': hint && `${id}-hint` };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {kind === 'paragraph' ? (
        <textarea {...shared} rows={4} onInput={(event) => onChange(event.currentTarget.value)} />
      ) : (
        <input
          {...shared}
          {...(kind === 'words' ? {} : AS_TYPED)}
          type="text"
          inputMode={kind === 'number' ? 'decimal' : undefined}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      )}
      {hint && (
        <p class="soft" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

export function Search({ label, value, onChange }: Control): VNode {
  return (
    <div class="with-icon">
      <Icon name="search" />
      <input
        {...AS_TYPED}
        class="input"
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </div>
  );
}

export function Select<Value extends string>(
  props: Control<Value> & { options: Options<Value>; bare?: boolean },
): VNode {
  const { label, value, onChange, options, bare } = props;
  const id = useId();
  return (
    <div class="field">
      <label for={id} class={bare ? 'unseen' : undefined}>
        {label}
      </label>
      <div class="with-icon">
        <select
          id={id}
          class="input"
          value={value}
          onChange={(event) => onChange(options[event.currentTarget.selectedIndex]?.[0] ?? value)}
        >
          {options.map(([option, name]) => (
            <option key={option} value={option}>
              {name}
            </option>
          ))}
        </select>
        <Icon name="down" />
      </div>
    </div>
  );
}

export function Segments<Value extends string>(props: Control<Value> & { options: Options<Value> }): VNode {
  const { label, value, onChange, options } = props;
  const group = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {options.map(([option, name]) => (
        <label key={option}>
          <input
            class="overlaid"
            type="radio"
            name={group}
            checked={option === value}
            onChange={() => onChange(option)}
          />
          {name}
        </label>
      ))}
    </div>
  );
}

export function Form({ onSubmit, children }: { onSubmit: () => void; children: ComponentChildren }): VNode {
  const submit = (event: Event): void => {
    event.preventDefault();
    onSubmit();
  };
  return (
    <form class="stack" onSubmit={submit}>
      {children}
    </form>
  );
}
