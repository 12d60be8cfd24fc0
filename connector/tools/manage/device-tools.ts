import * as z from 'zod';
import { lastRecordTime } from '../../../audit/query.ts';
import type { Database } from '../../../audit/schema.ts';
import { Refusal } from '../../../policy/refusal.ts';
import { ago, columns } from '../../calls/phrases.ts';
import { text } from '../../calls/result.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import type { Notifications } from '../../owner/notifications.ts';
import { checkSubscription } from '../../owner/push/push-service.ts';
import type { DeviceView } from '../../owner/views.ts';
import { pairedSchema, subscriptionSchema, type Device, type Devices } from '../../state/devices.ts';
import { CODE_MINUTES } from '../../state/pairing-codes.ts';
import type { Settings } from '../../state/settings.ts';

interface DeviceParts {
  devices: Devices;
  notifications: Notifications;
  settings: Settings;
  audit: Database;
}

export const BAD_CODE = `That code is wrong, used, or more than ${CODE_MINUTES} minutes old. For a new one, run at the PC: homeport console`;

function viewOf(device: Device, audit: Database): DeviceView {
  const { id, name, host, atThisPc, pairedAt, subscription, pushProblem } = device;
  const push = typeof subscription === 'string' ? subscription : 'on';
  return {
    id,
    name,
    host,
    atThisPc,
    pairedAt,
    lastSeenAt: lastRecordTime(audit, id) ?? null,
    push,
    pushProblem,
  };
}

function table(devices: readonly DeviceView[]): string {
  const pushWords = { on: 'on', none: 'off', dead: 'lost: turn it on again in the app' };
  const rows = devices.map(({ id, name, atThisPc, pairedAt, lastSeenAt, push, pushProblem }) => [
    id,
    atThisPc ? `${name} (on this PC)` : name,
    ago(Date.parse(pairedAt)),
    lastSeenAt ? ago(Date.parse(lastSeenAt)) : 'never',
    pushProblem && push === 'on' ? `failing. ${pushProblem}` : pushWords[push],
  ]);
  return columns([['ID', 'NAME', 'PAIRED', 'LAST USE', 'PUSH'], ...rows]);
}

export function deviceTools({ devices, notifications, settings, audit }: DeviceParts): Tool[] {
  return [
    defineTool({
      name: 'list_devices',
      scope: 'owner',
      effect: 'reads',
      description: 'The devices that are paired with the console.',
      input: {},
      run() {
        const data = devices.list().map((device) => viewOf(device, audit));
        return {
          text: data.length > 0 ? table(data) : 'No device is paired. To pair one: homeport console',
          data,
        };
      },
    }),
    defineTool({
      name: 'add_device',
      scope: 'owner',
      effect: 'acts',
      description: "Uses up a device code, and lets a device's keys act as the owner. Pairing ends with it.",
      input: { code: z.string().max(100), ...pairedSchema.shape },
      recordedByLength: ['code', 'deviceKey', 'passkey'],
      run({ code, ...paired }) {
        if (devices.find(paired.id)) throw new Refusal(`Device ${paired.id} is paired already.`);
        if (!devices.codes.redeem(code)) throw new Refusal(BAD_CODE);
        const message = `${paired.name} (${paired.id}) was paired, and can now approve requests.`;
        // First, so that no device is added unannounced.
        notifications.add({ severity: 'important', source: 'devices', message, link: '/access' });
        devices.add(paired);
        return { text: message, data: { id: paired.id } };
      },
    }),
    defineTool({
      name: 'revoke_device',
      scope: 'owner',
      effect: 'stops',
      description: "Ends a device's access, its calls in flight and its pushes.",
      input: { id: z.string() },
      run({ id }) {
        const device = devices.find(id.trim().toLowerCase());
        if (!device)
          throw new Refusal(`There is no device with the id ${id}. To list them: homeport devices`);
        devices.revoke(device.id);
        return { text: `${device.name} (${device.id}) is revoked.`, data: { id: device.id, revoked: true } };
      },
    }),
    defineTool({
      name: 'set_push',
      scope: 'owner',
      effect: 'acts',
      harmless: true,
      description: "Sets the calling device's push subscription. Without one, it gets no pushes.",
      input: { subscription: subscriptionSchema.optional() },
      recordedByLength: ['subscription'],
      run({ subscription }, { caller }) {
        if (!caller.device)
          throw new Refusal('Only a paired device has a subscription. Turn pushes on in its app.');
        if (subscription) checkSubscription(subscription, settings);
        // A browser that is paired anew keeps its subscription, and must not get each push twice.
        for (const other of devices.list()) {
          if (
            typeof other.subscription === 'object' &&
            other.subscription.endpoint === subscription?.endpoint &&
            other.id !== caller.device.id
          )
            devices.update(other.id, { subscription: 'none' });
        }
        devices.update(caller.device.id, { subscription: subscription ?? 'none', pushProblem: null });
        return text(`Pushes to ${caller.device.name} are ${subscription ? 'on' : 'off'}.`);
      },
    }),
    defineTool({
      name: 'send_test_push',
      scope: 'owner',
      effect: 'acts',
      harmless: true,
      description: 'Pushes a test to the calling device, or from the command line to all.',
      input: {},
      async run(_, { caller }) {
        const { channels, summary } = await notifications.send({
          severity: 'important',
          source: 'test',
          message: 'Notifications from this PC reach you here.',
          link: '/',
          device: caller.device?.id,
        });
        return { text: summary, data: { pushed: channels.includes('push') } };
      },
    }),
  ];
}
