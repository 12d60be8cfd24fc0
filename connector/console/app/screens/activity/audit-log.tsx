import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AuditRecord } from '../../../../../audit/record.ts';
import { KINDS, OUTCOMES } from '../../../../../audit/vocabulary.ts';
import { number, size } from '../../../../calls/phrases.ts';
import type { AuditQuery } from '../../../calls.ts';
import { useLink, useRead, useSettled } from '../../link/hooks.ts';
import { useConnectors } from '../../link/shared-reads.ts';
import type { Data } from '../../link/tools.ts';
import { Search, Select } from '../../parts/fields.tsx';
import type { Tone } from '../../parts/icon.tsx';
import { dotted, Facts, Pill, Row } from '../../parts/list.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { Empty } from '../../parts/notice.tsx';
import { Sheet } from '../../parts/sheet.tsx';
import { clockTime, fullTime } from '../../parts/time.ts';
import { ChainStatus } from './chain.tsx';
import { History, type Page } from './history.tsx';

const TONES: Record<AuditRecord['outcome'], Tone> = {
  started: 'plain',
  ok: 'good',
  refused: 'warn',
  error: 'bad',
  job: 'accent',
  ended: 'plain',
};
const KIND_NAMES: Record<AuditRecord['kind'], string> = {
  call: 'Calls',
  owner: 'Your actions',
  'sign-in': 'Sign-ins',
  gateway: 'Gateway',
  noise: 'Counts',
};
const SPANS = [
  ['', 'Any time'],
  ['1', 'Last hour'],
  ['24', 'Last day'],
  ['168', 'Last week'],
] as const;

/** A call that acts has two records. Where both are on a page, the outcome stands for the intent as well. */
function pageOf({ records, next }: Data<'query_audit'>): Page<AuditRecord> {
  const intents = new Map(
    records.filter(({ outcome }) => outcome === 'started').map((each) => [each.seq, each]),
  );
  const followed = new Set(records.map(({ follows }) => follows));
  const items = records
    .filter(({ seq }) => !(intents.has(seq) && followed.has(seq)))
    .map((record) => ({ ...record, args: record.args ?? intents.get(record.follows ?? 0)?.args }));
  return { items, next };
}

function RecordSheet({ record, onClose }: { record: AuditRecord; onClose: () => void }): VNode {
  const { action, outcome, time, callerName, caller, ms, bytes, seq, follows, hash, detail, args } = record;
  const facts = {
    Outcome: <Pill tone={TONES[outcome]}>{outcome}</Pill>,
    When: time && fullTime(time),
    Caller: callerName === caller ? caller : `${callerName} (${caller})`,
    Took: ms !== undefined && `${number(ms)} ms`,
    Result: bytes !== undefined && size(bytes),
    Record: dotted(number(seq), follows !== undefined && `follows ${number(follows)}`),
    Hash: <code>{hash}</code>,
  };
  return (
    <Sheet title={action} onClose={onClose}>
      <div class="card padded stack">
        <Facts of={facts} />
        {detail && <pre class="output">{detail}</pre>}
        {args && Object.keys(args).length > 0 && (
          <pre class="output">{JSON.stringify(args, undefined, 2)}</pre>
        )}
      </div>
    </Sheet>
  );
}

export function AuditLog(): VNode {
  const link = useLink();
  const connectors = useConnectors().data ?? [];
  const [filter, setFilter] = useState<AuditQuery>({});
  const [span, setSpan] = useState('');
  const [typed, setTyped] = useState('');
  const [opened, setOpened] = useState<AuditRecord>();
  const query = { ...filter, action: useSettled(typed.trim()) || undefined, limit: 50 };
  const newest = useRead('query_audit', query, { on: ['audit'], calmMs: 1000 });
  const narrow = (change: AuditQuery): void => setFilter({ ...filter, ...change });
  const within = (hours: string): void => {
    setSpan(hours);
    narrow({ since: hours ? new Date(link.now() - Number(hours) * 3_600_000).toISOString() : undefined });
  };
  const empty = (
    <Empty icon="search" tone="plain" title="No record matches">
      Widen the filters. A tool’s name must be whole, such as run_command.
    </Empty>
  );
  return (
    <>
      <ChainStatus />
      <div class="filters" role="search">
        <Search label="Tool, such as run_command" value={typed} onChange={setTyped} />
        <Select
          bare
          label="Caller"
          value={filter.caller ?? ''}
          onChange={(caller) => narrow({ caller: caller || undefined })}
          options={[['', 'Any caller'], ...connectors.map(({ id, name }) => [id, name] as const)]}
        />
        <Select<AuditRecord['outcome'] | ''>
          bare
          label="Outcome"
          value={filter.outcome ?? ''}
          onChange={(outcome) => narrow({ outcome: outcome || undefined })}
          options={[['', 'Any outcome'], ...OUTCOMES.map((outcome) => [outcome, outcome] as const)]}
        />
        <Select<AuditRecord['kind'] | ''>
          bare
          label="Kind"
          value={filter.kind ?? ''}
          onChange={(kind) => narrow({ kind: kind || undefined })}
          options={[['', 'Any kind'], ...KINDS.map((kind) => [kind, KIND_NAMES[kind]] as const)]}
        />
        <Select<string> bare label="Time" value={span} onChange={within} options={SPANS} />
      </div>
      <Loaded read={newest}>
        {(data) => (
          <History
            key={JSON.stringify(query)}
            newest={pageOf(data)}
            older={async (before) => pageOf(await link.call('query_audit', { ...query, before }))}
            empty={empty}
          >
            {(record) => (
              <Row
                key={record.seq}
                title={<code>{record.action}</code>}
                detail={dotted(
                  record.time && clockTime(record.time),
                  record.kind === 'noise' ? Object.keys(record.args ?? {}).join(', ') : record.callerName,
                )}
                aside={<Pill tone={TONES[record.outcome]}>{record.outcome}</Pill>}
                onClick={() => setOpened(record)}
              />
            )}
          </History>
        )}
      </Loaded>
      {opened && <RecordSheet record={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
