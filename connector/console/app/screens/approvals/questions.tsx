import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { Question } from '../../../../owner/approvals.ts';
import { RowBody } from '../../parts/list.tsx';

interface Choice {
  picked: string[];
  written: string;
}

const NONE: Choice = { picked: [], written: '' };

function One({
  question,
  options,
  multiple,
  choice,
  onChange,
}: Question & { choice: Choice; onChange: (choice: Choice) => void }): VNode {
  const group = useId();
  const { picked, written } = choice;
  const pick = (label: string): void => {
    if (!multiple) onChange({ picked: [label], written: '' });
    else
      onChange({
        written,
        picked: picked.includes(label) ? picked.filter((other) => other !== label) : [...picked, label],
      });
  };
  const own = options.length > 0 ? 'Another answer' : 'Your answer';
  return (
    <fieldset class="question">
      <legend>{question}</legend>
      {options.map(({ label, description }) => (
        <label key={label} class="row">
          <input
            type={multiple ? 'checkbox' : 'radio'}
            name={group}
            checked={picked.includes(label)}
            onChange={() => pick(label)}
          />
          <RowBody title={label} detail={description} />
        </label>
      ))}
      <input
        class="input"
        type="text"
        aria-label={own}
        placeholder={own}
        value={written}
        onInput={(event) => onChange({ picked: multiple ? picked : [], written: event.currentTarget.value })}
      />
    </fieldset>
  );
}

interface Props {
  questions: readonly Question[];
  disabled: boolean;
  /** One answer to each question, empty where there is none yet. */
  onChange: (answers: string[]) => void;
}

export function Questions({ questions, disabled, onChange }: Props): VNode {
  const [choices, setChoices] = useState(questions.map(() => NONE));
  const change = (changed: Choice[]): void => {
    setChoices(changed);
    onChange(changed.map(({ picked, written }) => [...picked, written.trim()].filter(Boolean).join(', ')));
  };
  return (
    <fieldset class="stack" disabled={disabled}>
      {questions.map((question, index) => (
        <One
          {...question}
          choice={choices[index] ?? NONE}
          onChange={(choice) => change(choices.with(index, choice))}
        />
      ))}
    </fieldset>
  );
}
