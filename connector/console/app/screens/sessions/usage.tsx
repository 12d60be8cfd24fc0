import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { UsageRow } from '../../../../tools/agents/reading/data.ts';
import { AGENT_NAMES } from '../../../../tools/agents/session.ts';
import { useRead } from '../../link/hooks.ts';
import { Segments } from '../../parts/fields.tsx';
import { dotted, Facts, Section } from '../../parts/list.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { Empty } from '../../parts/notice.tsx';
import { clockTime, shortDate } from '../../parts/time.ts';
import { Screen } from '../../shell/screen.tsx';
import { DayBars, Shares } from './charts.tsx';
import { compact } from './status.ts';

const PERIODS = [
  ['7d', '7 days'],
  ['30d', '30 days'],
  ['90d', '90 days'],
] as const;
const MEASURES = [
  ['cost', 'Cost'],
  ['tokens', 'Tokens'],
] as const;
const FRESH = { on: ['sessions'], calmMs: 10_000 } as const;

interface Measure {
  of: (row: UsageRow) => number;
  shown: (amount: number) => string;
}

const BY: Record<'cost' | 'tokens', Measure> = {
  cost: {
    of: ({ cost }) => cost,
    shown: (amount) => amount.toLocaleString('en', { style: 'currency', currency: 'USD' }),
  },
  tokens: { of: (row) => row.input + row.output + row.cacheRead + row.cacheWrite, shown: compact },
};

function Breakdown({
  period,
  by,
  measure,
}: {
  period: string;
  by: 'project' | 'model';
  measure: Measure;
}): VNode {
  return (
    <Section title={`By ${by}`}>
      <Loaded read={useRead('get_agent_usage', { period, by }, FRESH)}>
        {({ rows }) => {
          const shares = rows
            .map((row) => ({ name: row.label, amount: measure.of(row) }))
            .toSorted((a, b) => b.amount - a.amount);
          return (
            <Shares
              whole={shares[0]?.amount ?? 0}
              shares={shares.map((share) => ({ ...share, text: measure.shown(share.amount) }))}
            />
          );
        }}
      </Loaded>
    </Section>
  );
}

export function Usage(): VNode {
  const [period, setPeriod] = useState<(typeof PERIODS)[number][0]>('30d');
  const [measured, setMeasured] = useState<keyof typeof BY>('cost');
  const measure = BY[measured];
  return (
    <Screen title="Usage and cost" back="/sessions">
      <Segments label="Period" options={PERIODS} value={period} onChange={setPeriod} />
      <Loaded read={useRead('get_agent_usage', { period, by: 'day' }, FRESH)}>
        {({ total, rows, limits, unpriced, notes }) =>
          rows.length === 0 ? (
            <Empty icon="chart" title="Nothing used">
              No session used tokens in this period.
            </Empty>
          ) : (
            <>
              <div class="card padded stack">
                <div class="usage-total">
                  <p>
                    <strong>{measure.shown(measure.of(total))}</strong>
                    <span class="soft">{measured === 'cost' ? 'at API prices' : 'tokens'}</span>
                  </p>
                  <Segments label="Measure" options={MEASURES} value={measured} onChange={setMeasured} />
                </div>
                <DayBars
                  days={Number.parseInt(period, 10)}
                  amounts={new Map(rows.map((row) => [row.label, measure.of(row)]))}
                  shown={measure.shown}
                />
                {measured === 'tokens' && (
                  <Facts
                    of={{
                      Input: compact(total.input),
                      Output: compact(total.output),
                      'Read from cache': compact(total.cacheRead),
                      'Written to cache': compact(total.cacheWrite),
                    }}
                  />
                )}
              </div>
              {limits.length > 0 && (
                <Section title="Plan limits">
                  <Shares
                    whole={100}
                    shares={limits.map(({ agent, window, usedPercent, resetsAt }) => ({
                      name: dotted(
                        AGENT_NAMES[agent],
                        window,
                        resetsAt !== undefined && `resets ${shortDate(resetsAt)}, ${clockTime(resetsAt)}`,
                      ),
                      amount: usedPercent,
                      text: `${Math.round(usedPercent)}%`,
                    }))}
                  />
                </Section>
              )}
              <Breakdown period={period} by="project" measure={measure} />
              <Breakdown period={period} by="model" measure={measure} />
              <p class="soft">
                An estimate from the transcripts, not a bill.{' '}
                {unpriced.length > 0 && `No price is known for ${unpriced.join(', ')}. `}
                {notes.join(' ')}
              </p>
            </>
          )
        }
      </Loaded>
    </Screen>
  );
}
