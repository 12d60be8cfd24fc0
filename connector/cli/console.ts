import type { Command } from 'commander';
import { Refusal } from '../../policy/refusal.ts';
import { addDataCommand } from './command.ts';
import { field, print, printJson } from './output.ts';
import { callAsOwner, ownerCall, runAndPrint, type JsonOption } from './owner-call.ts';

export interface Invitation {
  data: unknown;
  /** Absent for an address that no phone can reach. */
  picture: string | undefined;
  text: string;
}

/** Serves the console, unless `local`, and makes a code for one device. */
export async function invite(local: boolean): Promise<Invitation> {
  const serving = local ? undefined : await callAsOwner('serve_console');
  if (serving?.isError) {
    const otherWay = /Tailscale|tailnet/.test(serving.text)
      ? ' (For this PC alone: homeport console --local)'
      : '';
    throw new Refusal(serving.text + otherWay);
  }
  const served = field(serving?.data, 'served') === true;
  const { data, text } = await ownerCall('create_device_code', { local: !served });
  const read = (name: string): string => String(field(data, name));
  const { renderUnicodeCompact } = await import('uqr');
  const steps = served
    ? "Scan the QR code with the phone's camera. On an iPhone, add the page to the Home Screen first, open it from there and type the code."
    : `Open this in a browser on this PC: ${read('link')}`;
  const lines = [
    serving?.text,
    steps,
    '',
    `Console       ${read('url')}`,
    `Pairing code  ${read('code')}  ${text}`,
  ];
  return {
    data,
    picture: served ? renderUnicodeCompact(read('link'), { border: 2 }) : undefined,
    text: lines.filter((line) => line !== undefined).join('\n'),
  };
}

export function addConsole(program: Command): void {
  const command = addDataCommand(
    program,
    'console',
    'Pair a phone, to approve and be notified on it',
    'console',
  )
    .option('--local', "pair this PC's browser, and leave Tailscale as it is")
    .action(async ({ json, local = false }: JsonOption & { local?: boolean }) => {
      const { data, picture, text } = await invite(local);
      if (json) printJson(data);
      else print(picture ? `${picture}\n${text}` : text);
    });
  addDataCommand(command, 'off', 'Take the console off the tailnet', 'console off').action(() =>
    runAndPrint('unserve_console', {}, command.opts<JsonOption>()),
  );
}
