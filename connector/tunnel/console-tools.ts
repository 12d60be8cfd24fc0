import * as z from 'zod';
import { Refusal } from '../../policy/refusal.ts';
import { count } from '../calls/phrases.ts';
import { defineTool, type Tool } from '../calls/tool.ts';
import type { ConsoleAddress } from '../console/address.ts';
import type { Devices } from '../state/devices.ts';
import { CODE_MINUTES } from '../state/pairing-codes.ts';
import type { Programs } from '../system/programs.ts';
import { ConsoleServe } from './console-serve.ts';
import { findingOf, inWords, ok, skipped, warning, type Finding } from './finding.ts';
import { Tailscale } from './tailscale.ts';
import type { Tunnel } from './tunnel.ts';

interface ToolParts {
  consoleAddress: ConsoleAddress;
  devices: Devices;
  programs: Programs;
  tunnel: Tunnel;
}

const PAIR = 'To approve and be notified on a phone, run: homeport console';

function judgeDevices(devices: Devices): Finding {
  const all = devices.list();
  if (all.length === 0) return skipped(`No device is paired. ${PAIR}`);
  const remedy = 'Open Homeport on the device and turn notifications on. Then: homeport devices test';
  const failing = all.find(({ pushProblem }) => pushProblem !== null);
  if (failing) return warning(`Pushes do not reach ${failing.name}. ${failing.pushProblem}`, remedy);
  const pushed = devices.subscribed().length;
  if (pushed === 0) return warning('No paired device takes pushes.', remedy);
  return ok(`${count(all.length, 'device is', 'devices are')} paired, ${pushed} with pushes.`);
}

/** How the owner puts the console on the tailnet and invites a device to it. */
export function consoleTools({ consoleAddress: address, devices, programs, tunnel }: ToolParts): Tool[] {
  const port = (): number => {
    if (address.port === undefined) throw new Refusal(address.obstacle);
    return address.port;
  };
  const serve = (signal: AbortSignal): ConsoleServe =>
    new ConsoleServe(new Tailscale(programs, signal), address);
  const judge = (signal: AbortSignal): Finding | Promise<Finding> => {
    if (!tunnel.gatewayRuns) return skipped('It needs a running gateway.');
    const { entry } = address;
    // In turn, since just after a start the watchdog is still putting the entry back.
    if (entry) return tunnel.inTurn(() => serve(signal).judge(port(), entry.host));
    if (address.port === undefined) return warning('The console does not listen.', address.obstacle);
    return ok(`It is at ${address.localUrl}, on this PC only.`);
  };
  return [
    defineTool({
      name: 'serve_console',
      scope: 'owner',
      effect: 'acts',
      description: 'Serves the console to the tailnet, where Tailscale is installed.',
      input: {},
      async run(_, { signal }) {
        const target = port();
        const tailscale = new Tailscale(programs, signal);
        if (!tailscale.isInstalled) {
          const text =
            'Tailscale is not installed, so the console works on this PC only. For a phone, install it on both: https://tailscale.com/download';
          return { text, data: { served: false } };
        }
        await tunnel.inTurn(async () => serve(signal).open(target, await tailscale.node()));
        return {
          text: 'The console is served to your tailnet only. The phone needs Tailscale, signed in to the same tailnet.',
          data: { served: true },
        };
      },
    }),
    defineTool({
      name: 'unserve_console',
      scope: 'owner',
      effect: 'stops',
      // It cannot be undone from a phone.
      harmless: false,
      description: 'Takes the console off the tailnet.',
      input: {},
      async run(_, { signal }) {
        await tunnel.inTurn(async () => {
          await serve(signal).close();
          address.entry = undefined;
        });
        return {
          text: 'The console is off the tailnet. Paired devices still get pushes until you revoke them: homeport devices',
          data: { served: false },
        };
      },
    }),
    defineTool({
      name: 'create_device_code',
      scope: 'owner',
      effect: 'acts',
      description: 'A one-time code that pairs a device with the console.',
      input: { local: z.boolean().default(false) },
      run({ local }) {
        port();
        const url = (local ? undefined : address.tailnetUrl) ?? address.localUrl;
        const code = devices.codes.issue();
        return {
          text: `It works once, within ${CODE_MINUTES} minutes.`,
          data: { code, url, link: `${url}/#/pair/${code}` },
        };
      },
    }),
    defineTool({
      name: 'console_status',
      scope: 'owner',
      effect: 'reads',
      description: 'Whether the console can be reached, and whether pushes arrive.',
      input: {},
      async run(_, { signal }) {
        const data = { console: await findingOf(() => judge(signal)), devices: judgeDevices(devices) };
        return { text: [data.console, data.devices].map(inWords).join('\n'), data };
      },
    }),
  ];
}
