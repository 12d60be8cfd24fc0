import type { VNode } from 'preact';
import { Segments } from '../../parts/fields.tsx';
import { leaveFor, type PlaceProps } from '../../shell/place.ts';
import { Screen } from '../../shell/screen.tsx';
import { AuditLog } from './audit-log.tsx';
import { ChainWarning } from './chain.tsx';
import { Notifications } from './notifications.tsx';

const VIEWS = [
  ['', 'Notifications'],
  ['audit', 'Audit log'],
] as const;

export function Activity({ id }: PlaceProps): VNode {
  const view = id === 'audit' ? id : '';
  return (
    <Screen title="Activity">
      <div class="stack">
        <Segments
          label="Show"
          options={VIEWS}
          value={view}
          onChange={(chosen) => leaveFor(`/activity/${chosen}`)}
        />
        <ChainWarning />
        {view === 'audit' ? <AuditLog /> : <Notifications />}
      </div>
    </Screen>
  );
}
