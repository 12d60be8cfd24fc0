// Every other feature, on small and large inputs, where no peer does the same work.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { spawnChild, startHomeport } from '../support/homeport.js';
import { OAuthClient } from '../support/oauth-client.js';
import { CLIENTS, connectClient } from '../support/official-clients.js';
import { pcOnTheInternet } from '../support/tailnet/internet.js';
import { source } from './inputs.js';
import { output, race, row } from './timing.js';

const FEW = { samples: 9, warm: 2 };

const label = (tool, what) => `\`${tool}\`${what && `, ${what}`}`;

export const ON_ITS_OWN = {
  async tools({ pc, servers: { Homeport }, input }) {
    const [small, large] = [input('repository', 50), input('repository', 5000)];
    const calls = [
      ['get_pc_status', '', {}, /CPU/],
      ['get_gpu_status', 'no GPU', {}, /GPU/],
      ['get_process_status', 'by name', { name: 'node' }, /node/],
      ['get_service_status', 'no systemd', {}, /./],
      ['list_directory', 'first page of 20,000', { path: input('folder', 20_000) }, /20,000 files/],
      [
        'read_file',
        'line 4,000,000 of 500 MB',
        { path: input('buildLog', 500), startLine: 4_000_000, lines: 10 },
        /\[4000000\//,
      ],
      ['tail_file', '500 MB of redraws', { path: input('trainingLog', 500) }, /1000\/1000/],
      ['search_files', '50 files', { path: small, pattern: 'quokka' }, /10 lines match/],
      ['search_files', 'a common word, 5,000 files', { path: large, pattern: 'token' }, /More than 50/],
      [
        'search_files',
        'names, 5,000 files',
        { path: large, pattern: 'unit499', names: true },
        /11 file names/,
      ],
      ['diagnose_log', '1 MB', { path: input('buildLog', 1) }, /quokka/],
      ['get_training_status', 'no path', {}, /train\.log/],
      ['get_digest', '', {}, /./],
      ['show_dashboard', 'finding the run', {}, /CPU/],
      ['get_pc_history', 'with a 500 MB run', { path: input('trainingLog', 500) }, /CPU/],
      ['git_status', '50 files', { path: small }, /unit3/],
      ['git_log', '5,000 files', { path: large }, /bench/],
      ['git_diff', '5,000 files', { path: large }, /changed/],
      [
        'run_safe_command',
        'a pipeline',
        { command: `cat ${small}/part1/* | sort | uniq -c | wc -l` },
        /^\s*\d+$/m,
      ],
      ['run_safe_command', 'a host program', { command: 'uname -s' }, /Linux/],
      ['list_apps', '', {}, /app/i],
      ['run_command', '`echo hi`, not held', { command: 'echo hi' }, /^hi$/m],
    ];
    for (const [tool, what, args, expected] of calls) {
      row(label(tool, what), await race({ Homeport: () => Homeport.call(tool, args) }, expected, FEW), 'ms');
    }
    for (const kilobytes of [4, 500]) {
      let n = 0;
      const content = source(kilobytes * 1000);
      const write = () => Homeport.call('write_file', { path: `written/${kilobytes}-${n++}.txt`, content });
      row(`\`write_file\`, ${kilobytes} KB, not held`, await race({ Homeport: write }, /^Wrote/, FEW), 'ms');
    }
    const held = async (tool, args) => {
      const [, id, approval] = /job (\w+).*approval (\w+)/.exec(await Homeport.call(tool, args));
      await pc.cli('approve', approval);
      return Homeport.call('get_job', { id });
    };
    row(
      'A held command: ask, `homeport approve`, result',
      await race({ Homeport: () => held('run_command', { command: 'rm -f nothing' }) }, /^Exit code 0/, FEW),
      'ms',
    );
    const stop = () => held('stop_process', { pid: spawnChild('sleep', ['60']).pid });
    row('The same for `stop_process`', await race({ Homeport: stop }, /has ended/, FEW), 'ms');
  },

  async apps() {
    const pc = await startHomeport({ scopes: ['pc.commands'], env: { WAYLAND_DISPLAY: 'no-such-display' } });
    copyFileSync('/bin/sleep', join(pc.bin, 'player'));
    pc.write(
      '.local/share/applications/player.desktop',
      '[Desktop Entry]\nType=Application\nName=Player\nExec=player 60\n',
    );
    const app = (tool) => async () => (await pc.call(tool, { name: 'Player' })).text;
    const times = await race(
      { open_app: app('open_app'), close_app: app('close_app') },
      /was started|has closed/,
      FEW,
    );
    for (const [tool, ms] of Object.entries(times)) row(label(tool, ''), { Homeport: ms }, 'ms');
    await pc.stop();
  },

  async protocols({ pc, servers: { Homeport } }) {
    const path = pc.write('small.txt', `${source(4090)}quokka`);
    const options = { requestInit: { headers: Homeport.headers } };
    const client = await connectClient(
      CLIENTS['client 2.x on 2026-07-28'],
      Homeport.url,
      undefined,
      undefined,
      options,
    );
    const reads = {
      Homeport: async () =>
        (await client.callTool({ name: 'read_file', arguments: { path } })).content[0].text,
      'on 2025-11-25': () => Homeport.call('read_file', { path }),
    };
    row('Read 4 KB on the 2026-07-28 protocol', await race(reads, /quokka/), 'ms');
    await client.close();
  },

  async publishing() {
    const { homeport: pc, close } = await pcOnTheInternet();
    await pc.start();
    for (const [command, expected] of [
      ['setup --name studio', /studio/],
      ['publish', /https:/],
      ['doctor', /Funnel/],
    ]) {
      const run = async () => (await pc.cli(...command.split(' '))).stdout;
      const times = await race({ Homeport: run }, expected, { samples: 3, warm: 1 });
      row(label(`homeport ${command}`, 'with stand-ins for Tailscale and DNS'), times, 'ms');
    }
    await pc.stop();
    close();
  },

  async 'sign-in'({ pc }) {
    const client = await OAuthClient.registered(pc);
    const codes = [];
    for (let n = 0; n < 12; n++) codes.push((await pc.json('pair')).code);
    pc.code = () => codes.pop();
    let tokens;
    row(
      'Sign-in, without the typing',
      await race({ Homeport: async () => (tokens = await client.signIn()).token_type }, /Bearer/, FEW),
      'ms',
    );
    const refresh = async () => (tokens = await client.refresh(tokens.refresh_token)).token_type;
    row('Token refresh', await race({ Homeport: refresh }, /Bearer/, FEW), 'ms');
  },

  async cli({ pc }) {
    const bare = await race({ 'bare Node': () => output(process.execPath, ['-p', '1']) }, /1/, FEW);
    const { records } = await pc.json('audit', 'verify');
    const all = `${records.toLocaleString('en')} records`;
    const time = async (command, expected, note = '') => {
      const run = async () => (await pc.cli(...command.split(' '))).stdout;
      row(
        label(`homeport ${command}`, note),
        { ...(await race({ Homeport: run }, expected, { samples: 5, warm: 1 })), ...bare },
        'ms',
      );
    };
    await time('--version', /\d/);
    await time('status', /running/);
    await time('call get_gpu_status', /GPU/);
    await time('audit', /get_gpu_status/);
    await time('audit verify', /intact/, all);
    await time('audit export', /gateway_status/, all);
    await time('audit replay --since 1h --tool get_gpu_status', /now ok/);
  },
};
