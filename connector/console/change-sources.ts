import type { Entry } from '../../audit/record.ts';
import type { ConsoleParts } from './parts.ts';

const HEALTH_MS = 60_000;

/** Notes the changes of the gateway's own parts. Returns the way to stop. */
export function watchGateway({
  changes,
  approvals,
  notifications,
  devices,
  ledger,
  lease,
  pipeline,
}: ConsoleParts): () => void {
  const tools = new Map(pipeline.tools.map((tool) => [tool.name, tool]));
  let holder = lease.holder?.id;
  const onRecord = ({ kind, caller, action, outcome }: Entry): void => {
    const tool = kind === 'call' || kind === 'owner' ? tools.get(action) : undefined;
    // A console's reads are recorded too. Were they news, it would read for ever.
    if (devices.find(caller) && (tool?.effect === 'reads' || outcome !== 'ok')) return;
    changes.note('audit');
    const changed =
      kind === 'owner' ? tool?.effect !== 'reads' && !tool?.harmless : kind !== 'call' && kind !== 'noise';
    if ((changed && outcome === 'ok') || holder !== lease.holder?.id) changes.note('state');
    holder = lease.holder?.id;
  };
  const onApproval = (): void => changes.note('approvals');
  const onNotification = (): void => changes.note('notifications');
  const onDevice = (): void => changes.note('state');
  const timer = setInterval(() => changes.note('health'), HEALTH_MS);
  const connect = (method: 'on' | 'off'): void => {
    ledger[method]('written', onRecord);
    for (const event of ['asked', 'settled', 'ended'] as const) approvals[method](event, onApproval);
    for (const event of ['added', 'seen'] as const) notifications[method](event, onNotification);
    devices[method]('changed', onDevice);
  };
  connect('on');
  return () => {
    clearInterval(timer);
    connect('off');
  };
}
