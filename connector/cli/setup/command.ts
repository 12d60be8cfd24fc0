import { Option, type Command } from 'commander';
import { addCommand, wholeNumber } from '../command.ts';

export interface SetupOptions {
  name?: string;
  folder?: string[];
  stun?: string;
  publish?: boolean;
  url?: string;
  autostart?: boolean;
  agents?: boolean;
  wait: number;
  pair?: boolean;
  console?: boolean;
  firstCall?: boolean;
  unattended?: boolean;
}

export function addSetup(program: Command): void {
  addCommand(
    program,
    'setup',
    'Go from here to a working connector, step by step',
    'setup --name studio --folder ~/code --autostart --publish',
  )
    .option('--name <name>', 'what this PC is called in answers')
    .option('--folder <path...>', 'share these folders and no others')
    .option('--stun <server>', 'a STUN server for the live view, as HOST:PORT')
    .option('--autostart', 'start at login and after a crash')
    .option('--no-autostart', 'leave autostart as it is')
    .option('--agents', 'connect Claude Code and Codex')
    .option('--no-agents', "leave the agents' settings as they are")
    .option('--publish', 'put the gateway on the internet, through Tailscale Funnel')
    .option('--no-publish', 'publish nothing now')
    .addOption(new Option('--url <url>', 'use another HTTPS tunnel at this address').conflicts('publish'))
    .option('--wait <seconds>', 'the longest wait: for approval, DNS or a call', wholeNumber(0, 86_400), 600)
    .option('--pair', 'print a pairing code even when the output is not a terminal')
    .option('--console', 'show a QR code that pairs a phone')
    .option('--no-console', 'pair no phone now')
    .option('--first-call', 'wait for the first call even when unattended')
    .option('--unattended', 'ask nothing and do only what the flags say (the default without a terminal)')
    .action(async (options: SetupOptions) => (await import('./setup.ts')).setup(options));
}
