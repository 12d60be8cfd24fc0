import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { WatchField, WatchForm } from '../../../../tools/watches/view.ts';
import { useLink, useRead } from '../../link/hooks.ts';
import { SwitchRow } from '../../parts/button.tsx';
import { Field, Select } from '../../parts/fields.tsx';
import type { IconName } from '../../parts/icon.tsx';
import { Row, Rows } from '../../parts/list.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { FormSheet, Sheet } from '../../parts/sheet.tsx';

const ICONS: Record<string, IconName> = {
  job: 'pulse',
  process: 'chip',
  log: 'lines',
  file: 'file',
  command: 'terminal',
  http: 'globe',
  gpu: 'chip',
  disk: 'disk',
  git: 'branch',
  session: 'chat',
  schedule: 'clock',
};
/** Every type takes these, and few watches need them. */
const RARE = ['once', 'wake', 'message', 'encoding', 'seconds'];

export const iconOf = (type: string): IconName => ICONS[type] ?? 'eye';
const titleOf = (type: string): string =>
  type === 'http' || type === 'gpu' ? type.toUpperCase() : type.charAt(0).toUpperCase() + type.slice(1);

interface Props {
  onCreated: () => Promise<void>;
  onClose: () => void;
}

/** What does not read as a number goes as it was typed, so that the tool names the fault. */
function argumentOf({ kind }: WatchField, typed: string): string | number | boolean {
  if (kind === 'boolean') return typed === 'true';
  // In many languages a phone's number pad has a comma and no point. "1,500" could mean either.
  const number = Number(typed.replace(/,(?=\d{1,2}\s*$)/, '.'));
  return kind === 'number' && Number.isFinite(number) ? number : typed;
}

function Input({
  field,
  value,
  onChange,
}: {
  field: WatchField;
  value: string;
  onChange: (value: string) => void;
}): VNode {
  const { kind, about, choices = [], required, initial } = field;
  if (kind === 'boolean') {
    const on = (value || String(initial)) === 'true';
    return (
      <Rows>
        <SwitchRow title={about} on={on} onToggle={() => onChange(String(!on))} />
      </Rows>
    );
  }
  if (kind === 'choice') {
    const options = choices.map((choice) => [choice, choice] as const);
    return (
      <Select
        label={about}
        value={value || String(initial ?? '')}
        onChange={onChange}
        options={initial === undefined ? [['', required ? 'Choose' : 'Not set'], ...options] : options}
      />
    );
  }
  return (
    <Field
      name={field.name}
      label={about}
      kind={kind === 'number' ? kind : 'exact'}
      required={required}
      placeholder={initial?.toString() ?? (required ? undefined : 'Optional')}
      value={value}
      onChange={onChange}
    />
  );
}

function Filling({
  form: { type, tool, about, fields },
  onCreated,
  onClose,
}: Props & { form: WatchForm }): VNode {
  const link = useLink();
  const [typed, setTyped] = useState<Record<string, string>>({});
  const create = async (): Promise<void> => {
    const given = fields
      .filter(({ name }) => typed[name]?.trim())
      .map((field) => [field.name, argumentOf(field, typed[field.name] ?? '')] as const);
    await link.reply(tool, { ...(tool === 'create_status_watch' && { type }), ...Object.fromEntries(given) });
    await onCreated();
  };
  const input = (field: WatchField): VNode => (
    <Input
      key={field.name}
      field={field}
      value={typed[field.name] ?? ''}
      onChange={(value) => setTyped({ ...typed, [field.name]: value })}
    />
  );
  const isRare = ({ name, required }: WatchField): boolean => !required && RARE.includes(name);
  return (
    <FormSheet title={`${titleOf(type)} watch`} verb="Start watching" act={create} onClose={onClose}>
      <p class="soft">{about}</p>
      {fields.filter((field) => !isRare(field)).map(input)}
      <details class="more">
        <summary>More options</summary>
        <div class="stack">{fields.filter(isRare).map(input)}</div>
      </details>
    </FormSheet>
  );
}

/** The forms come from the gateway, so a new type of watch needs no change here. */
export function NewWatch(props: Props): VNode {
  const forms = useRead('list_watch_types', {}, { on: [] });
  const [form, setForm] = useState<WatchForm>();
  if (form) return <Filling form={form} {...props} />;
  return (
    <Sheet title="What should be watched?" onClose={props.onClose}>
      <Loaded read={forms}>
        {(all) => (
          <Rows>
            {all.map((each) => (
              <Row
                key={each.type}
                icon={iconOf(each.type)}
                tone="accent"
                title={titleOf(each.type)}
                detail={each.about}
                onClick={() => setForm(each)}
              />
            ))}
          </Rows>
        )}
      </Loaded>
    </Sheet>
  );
}
