import { join } from 'node:path';
import type * as z from 'zod';
import { clip } from '../../policy/redaction.ts';
import { errorMessage } from '../../policy/refusal.ts';
import type { Programs, Ran, RunOptions } from '../system/programs.ts';
import { withoutControls } from '../system/terminal-text.ts';
import { Broken } from './finding.ts';
import { nodeSchema, type TailnetNode } from './tailnet-node.ts';
import { serveSchema, type ServeConfig } from './serve-config.ts';

/** What Tailscale answered when told to change something. Only its status says whether it did. */
export interface Answer {
  words: string;
  approvalUrl: string | undefined;
}

const TIMEOUT_MS = 15_000;
const APPROVAL_URL = /https:\/\/[\w-]+\.tailscale\.com\/[!-~]+(?=\s)/;

const oneLine = (output: string): string => clip(withoutControls(output).replace(/\s+/g, ' ').trim(), 300);

/** Where its installers put the program. A service's PATH often lacks these. */
function usualPlaces(env: NodeJS.ProcessEnv): string[] {
  if (process.platform === 'win32') {
    const folder = Object.entries(env).find(([name]) => /^ProgramFiles$/i.test(name))?.[1];
    return folder ? [join(folder, 'Tailscale', 'tailscale.exe')] : [];
  }
  if (process.platform !== 'darwin') return [];
  return [
    '/usr/local/bin/tailscale',
    '/opt/homebrew/bin/tailscale',
    '/Applications/Tailscale.app/Contents/MacOS/Tailscale',
  ];
}

function parsedJson(source: string): unknown {
  try {
    return JSON.parse(source);
  } catch {
    return undefined;
  }
}

/** The `tailscale` program. Nothing here can touch more than the root mount of a port. */
export class Tailscale {
  readonly #programs: Programs;
  readonly #signal: AbortSignal | undefined;

  constructor(programs: Programs, signal?: AbortSignal) {
    this.#programs = programs;
    this.#signal = signal;
  }

  node(): Promise<TailnetNode> {
    return this.#read(['status', '--json', '--peers=false'], nodeSchema);
  }

  serveConfig(): Promise<ServeConfig> {
    return this.#read(['funnel', 'status', '--json'], serveSchema);
  }

  mountRoot(port: number): Promise<Answer> {
    return this.#change(['funnel', '--bg', '--yes', '--https=443', `http://127.0.0.1:${port}`]);
  }

  /** Both commands remove a mount alike, but `funnel` first insists that Funnel is still allowed. */
  unmountRoot({ mayFunnel }: TailnetNode): Promise<Answer> {
    return this.#change([mayFunnel ? 'funnel' : 'serve', '--https=443', '--set-path=/', 'off']);
  }

  /** To the tailnet alone. It also closes the port to Funnel, if it was open. */
  serveRoot(httpsPort: number, port: number): Promise<Answer> {
    return this.#change(['serve', '--bg', '--yes', `--https=${httpsPort}`, `http://127.0.0.1:${port}`]);
  }

  unserveRoot(httpsPort: number): Promise<Answer> {
    return this.#change(['serve', `--https=${httpsPort}`, '--set-path=/', 'off']);
  }

  get isInstalled(): boolean {
    return this.#path !== undefined;
  }

  get #path(): string | undefined {
    return this.#programs.find('tailscale', usualPlaces(this.#programs.env));
  }

  async #run(args: string[], onOutput?: RunOptions['onOutput']): Promise<Ran> {
    const path = this.#path;
    if (!path) {
      throw new Broken(
        'Tailscale is not installed.',
        'Get it from https://tailscale.com/download, or use another tunnel: homeport publish --url URL',
      );
    }
    // Without this, the macOS app opens its window when it is not run from a terminal.
    const env = { TAILSCALE_BE_CLI: '1' };
    try {
      return await this.#programs.run(path, args, {
        env,
        onOutput,
        signal: this.#signal,
        timeoutMs: TIMEOUT_MS,
      });
    } catch (error) {
      this.#signal?.throwIfAborted();
      throw new Broken(`Tailscale cannot be run: ${errorMessage(error)}`, 'Restart or reinstall Tailscale.');
    }
  }

  async #read<T>(args: string[], schema: z.ZodType<T>): Promise<T> {
    const { code, stdout, stderr } = await this.#run(args);
    if (code !== 0) {
      throw new Broken(
        `Tailscale's service does not answer. It said: ${oneLine(stderr || stdout)}`,
        'Open the Tailscale app, or on Linux run: sudo systemctl start tailscaled',
      );
    }
    const outcome = schema.safeParse(parsedJson(stdout));
    if (outcome.success) return outcome.data;
    // Taking an unreadable answer for an empty one could replace what the owner serves.
    throw new Broken(
      `The answer to "tailscale ${args.join(' ')}" cannot be read.`,
      'Update Tailscale and Homeport.',
    );
  }

  async #change(args: string[]): Promise<Answer> {
    let output = '';
    // After printing its approval link the program may wait for ever. It has changed nothing by then.
    const { stderr } = await this.#run(args, (chunk) => {
      output += chunk.toString('latin1');
      return !APPROVAL_URL.test(output) && output.length < 65_536;
    });
    if (/access denied/i.test(stderr)) {
      throw new Broken(
        'Tailscale does not let this account change what it serves.',
        process.platform === 'linux'
          ? 'Allow it once, then try again: sudo tailscale set --operator=$USER'
          : `It said: ${oneLine(stderr)}`,
      );
    }
    return { words: oneLine(stderr || output) || 'nothing', approvalUrl: APPROVAL_URL.exec(output)?.[0] };
  }
}
