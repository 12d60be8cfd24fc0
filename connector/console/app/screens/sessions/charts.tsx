import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useLink } from '../../link/hooks.ts';

const DAY_MS = 86_400_000;

const percent = (amount: number, whole: number): string => `${Math.min(100, (amount / (whole || 1)) * 100)}%`;
const dayName = (day: string): string =>
  new Date(day).toLocaleDateString([], { month: 'short', day: 'numeric', timeZone: 'UTC' });

/** Each day up to today as `2027-01-02`. The PC's days may lie a day before or after this device's. */
function span(days: number, now: number, used: string[]): string[] {
  const today = new Date(now - new Date(now).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  const last = Math.max(Date.parse(today), ...used.map(Date.parse));
  const first = Math.min(last - (days - 1) * DAY_MS, ...used.map(Date.parse));
  return Array.from({ length: (last - first) / DAY_MS + 1 }, (_, index) =>
    new Date(first + index * DAY_MS).toISOString().slice(0, 10),
  );
}

interface BarsProps {
  days: number;
  amounts: ReadonlyMap<string, number>;
  shown: (amount: number) => string;
}

/** A slider lies over the bars, so that a finger, the arrow keys and a screen reader all pick a day. */
export function DayBars({ days, amounts, shown }: BarsProps): VNode {
  const all = span(days, useLink().now(), [...amounts.keys()]);
  const [picked, setPicked] = useState<string>();
  const index = picked && all.includes(picked) ? all.indexOf(picked) : all.length - 1;
  const day = all[index] ?? '';
  const most = Math.max(...amounts.values());
  const reading = `${dayName(day)}: ${shown(amounts.get(day) ?? 0)}`;
  return (
    <figure class="day-bars">
      <div class="axis" aria-hidden="true">
        <span>{shown(most)}</span>
        <b>{reading}</b>
      </div>
      <div class="bars">
        {all.map((each) => (
          <span
            key={each}
            class={each === day ? 'picked' : undefined}
            style={{ height: percent(amounts.get(each) ?? 0, most) }}
          />
        ))}
        <input
          class="overlaid"
          type="range"
          min={0}
          max={all.length - 1}
          value={index}
          aria-label="Day"
          aria-valuetext={reading}
          onInput={(event) => setPicked(all[event.currentTarget.valueAsNumber])}
        />
      </div>
      <div class="axis" aria-hidden="true">
        <span>{dayName(all[0] ?? day)}</span>
        <span>{dayName(all.at(-1) ?? day)}</span>
      </div>
    </figure>
  );
}

export function Shares({
  whole,
  shares,
}: {
  whole: number;
  shares: { name: string; amount: number; text: string }[];
}): VNode {
  return (
    <ul class="card padded stack shares">
      {shares.map(({ name, amount, text }) => (
        <li key={name}>
          <span>{name}</span>
          <b>{text}</b>
          <span class="track">
            <span style={{ width: percent(amount, whole) }} />
          </span>
        </li>
      ))}
    </ul>
  );
}
