import type { Command } from 'commander';
import { Refusal } from '../../policy/refusal.ts';
import { addDataCommand } from './command.ts';
import { field, print, printJson } from './output.ts';
import { ownerCall, runAndPrint, type JsonOption } from './owner-call.ts';

export function addDevices(program: Command): void {
  const devices = addDataCommand(
    program,
    'devices',
    'List the paired phones and browsers, or revoke one',
    'devices',
  );
  devices.action((options: JsonOption) => runAndPrint('list_devices', {}, options));
  addDataCommand(
    devices,
    'revoke <id>',
    "End a device's access and its pushes",
    'devices revoke 4k7w2mq9',
  ).action((id: string) => runAndPrint('revoke_device', { id }, devices.opts<JsonOption>()));
  addDataCommand(devices, 'test', 'Send a test push to every device', 'devices test').action(async () => {
    const { text, data } = await ownerCall('send_test_push');
    const { json } = devices.opts<JsonOption>();
    if (json) printJson(data);
    if (field(data, 'pushed') !== true) throw new Refusal(text);
    if (!json) print(text);
  });
}
