// Questions to the services of a Linux session, through the programs that come with them.
import { execFile } from 'node:child_process';

/** What a program prints. One that is missing, fails or takes over a second prints nothing of use. */
export function output(program: string, ...args: string[]): Promise<string> {
  return new Promise((resolve) => execFile(program, args, { timeout: 1000 }, (_, stdout) => resolve(stdout)));
}

/** `bus` is `--session` or `--bus=ADDRESS`. */
export const askBus = (bus: string, name: string, path: string, ...call: string[]): Promise<string> =>
  output('/usr/bin/dbus-send', bus, '--print-reply', `--dest=${name}`, path, ...call);
