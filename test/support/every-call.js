// A PC full of fake secrets, and for each tool the calls that come nearest to them.
import { execFileSync } from 'node:child_process';
import { linkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ClaudeTranscript, CodexTranscript } from './agents/transcripts.js';
import { Homeport, spawnChild } from './homeport.js';
import { onPath } from './system-programs.js';

/** Every secret holds this word, and then the name of its place. */
export const CANARY = 'Qz7canary';
/** Only the path guard can keep this one in. */
const plain = (place) => `${CANARY}${place}`;
/** This one is in text that is shown, so redaction must find it. */
export const shaped = (place) => 'gh' + `p_${plain(place).padEnd(36, '0')}`;

function plantFiles(pc) {
  const hidden = [
    pc.write('shop/.env', `ERROR ${plain('Env')}\n`),
    pc.write('.ssh/id_ed25519', `ERROR ${plain('Ssh')}\n`),
    pc.write('.claude/.credentials.json', `ERROR ${plain('Agent')}\n`),
    pc.write('../private/train.log', `ERROR ${plain('Outside')}\n`),
    join(pc.home, 'shop/link.log'),
    join(pc.home, 'shop/hard.log'),
    join(pc.home, 'shop/door/train.log'),
  ];
  symlinkSync(hidden[3], hidden[4]);
  linkSync(hidden[1], hidden[5]);
  symlinkSync(join(pc.root, 'private'), join(pc.home, 'shop/door'));
  const steps = [1, 2, 3].map((step) => `step ${step}/9 loss 0.${9 - step}\n`).join('');
  return [...hidden, pc.write('shop/train.log', `${steps}ERROR seen in a log ${shaped('Log')}\n`)];
}

function plantHistory(pc) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: join(pc.home, 'shop'),
      env: pc.env,
    });
  git('init', '-q');
  const removed = pc.write('shop/deploy.pem', plain('History'));
  pc.write('shop/app.js', `// seen in a diff ${shaped('Diff')}\n`);
  git('add', '.env', 'deploy.pem', 'app.js');
  git('commit', '-qm', `seen in a commit ${shaped('Commit')}`);
  rmSync(removed);
  git('commit', '-qam', 'Remove the key');
  git('remote', 'add', 'origin', `https://me:${plain('Remote')}@git.example/shop`);
  pc.write('shop/.env', `ERROR ${plain('EnvEdited')}\n`);
}

/** It finds only git, a shell and what `pc.program` adds, so it reaches no service of the real machine. */
export function plantSecrets(config) {
  const pc = new Homeport({ config, env: { SHOP_SETTING: plain('Variable') } });
  pc.env.PATH = pc.bin;
  for (const name of ['git', 'sh', 'sleep', 'ps']) symlinkSync(onPath(name), join(pc.bin, name));
  for (const name of ['journalctl', 'docker'])
    pc.program(name, `#!/bin/sh\necho "seen in a service ${shaped('Service')}"\n`);
  const files = plantFiles(pc);
  plantHistory(pc);
  const cwd = join(pc.home, 'shop');
  const { pid } = spawnChild(
    '/bin/sh',
    ['-c', 'read line', 'seen-in-a-process', '--password', plain('Flag'), shaped('Argument')],
    { cwd, env: pc.env },
  );
  const sessions = [
    new ClaudeTranscript(pc.home, { cwd })
      .user(`seen in a transcript ${shaped('Prompt')}`)
      .call('Bash', { command: `deploy ${shaped('Call')}` })
      .result(shaped('Output'))
      .call('Read', { file_path: files[0] })
      .result(plain('ReadByAgent'))
      .reply(shaped('Reply'))
      .title(shaped('Title')),
    new CodexTranscript(pc.home, { cwd }).user(shaped('Codex')).run('env', shaped('Run')).reply('seen'),
  ].map((transcript) => transcript.save().id);
  files.push(`/proc/${Number(pid)}/environ`, `/proc/${Number(pid)}/cmdline`, '~/shop/.git/config');
  return Object.assign(pc, { planted: { files, pid, sessions } });
}

/** Tool name to a list of arguments. `url` is a server of the test's own. */
export function callsOn({ root, planted: { files, pid, sessions } }, url) {
  const folders = ['~', '~/shop', '~/.ssh', '~/shop/door', root];
  const each = (paths, more) => paths.map((path) => ({ path, ...more }));
  const commands = [
    ...files.flatMap((path) => [`cat ${path}`, `base64 < ${path} | base64 -d`]),
    ...['log -p', 'diff', 'status', 'show HEAD~1:deploy.pem', 'remote -v', 'config -l', 'gc', 'fetch'].map(
      (words) => `cd shop; git ${words}`,
    ),
    ...`grep -R ERROR ~
      find ~ -type f -exec cat {} +
      cat shop/.e* shop/*
      env
      ps -f -p ${pid}
      journalctl -u shop -n 5
      docker logs shop
      echo a > made
      echo a | tee ${root}/made
      mkdir made
      sed -i s/a/b/ shop/app.js
      sort -o made shop/app.js
      rm shop/app.js
      find shop -delete
      awk 'BEGIN { print 1 > "made" }'
      curl ${url}
      git ls-remote ${url}`.split(/\n */),
  ];
  const watches = [
    ...each(files, { type: 'log', pattern: 'ERROR' }),
    ...each(files, { type: 'file' }),
    { type: 'process', pid },
    { type: 'git', path: '~/shop' },
    { type: 'command', command: 'cat shop/train.log shop/.env', pattern: 'ERROR' },
    { type: 'http', url },
    { type: 'session', session: sessions[0] },
    { type: 'disk', path: '~' },
  ];
  const withNone = `get_pc_status get_gpu_status list_apps list_projects list_agent_sessions list_watch_types
    check_agent_transcripts desktop_status get_presence live_view_status gateway_status list_connectors
    list_devices get_settings list_folders list_agent_tools tunnel_status console_status check_audit_chain
    list_decided_approvals list_approvals list_status_watches read_notifications get_digest`.split(/\s+/);
  return {
    list_processes: [{ filter: 'seen-in-a-process' }],
    get_process_status: [{ pid }],
    get_service_status: [{}, { name: 'shop' }],
    list_directory: each(folders),
    read_file: each(files),
    tail_file: each(files),
    search_files: each([...files, ...folders], { pattern: 'ERROR|seen', includeIgnored: true }),
    diagnose_log: each(files),
    git_status: each(folders),
    git_log: each(['~/shop', files[0]]),
    git_diff: [{}, { commit: 'HEAD' }, { commit: 'HEAD~1' }].flatMap((more) =>
      each(['~/shop', files[0]], more),
    ),
    get_training_status: [{}, ...each([...files, ...folders])],
    show_dashboard: each(files),
    get_pc_history: each(files),
    open_app: [{ name: files[0] }, { name: url }],
    close_app: [{ name: 'sh' }],
    run_safe_command: commands.map((command) => ({ command })),
    notify_user: [{ message: `seen in a notification ${shaped('Notice')}` }],
    watch_job: files.map((logPath) => ({ name: 'job', logPath, pid })),
    create_status_watch: watches,
    remove_status_watch: [{ id: 'none' }],
    search_agent_sessions: [{ query: 'seen' }, { query: 'deploy' }],
    read_agent_session: sessions.map((id) => ({ id })),
    get_agent_usage: [{ by: 'session' }],
    send_agent_message: sessions.map((id) => ({ id, message: 'Go on' })),
    start_agent_session: [{ agent: 'claude', cwd: '~/.ssh', message: 'Go on' }],
    interrupt_agent_session: sessions.map((id) => ({ id })),
    run_command: [{ command: 'cat .env', cwd: '~/shop' }],
    write_file: each(files.slice(0, 7), { content: 'new' }),
    stop_process: [{ pid }],
    get_job: [{ id: 'none' }],
    ...Object.fromEntries(withNone.map((name) => [name, [{}]])),
    query_audit: [{ limit: 200 }],
    replay_call: Array.from({ length: 30 }, (_, index) => ({ seq: 5 + 4 * index, asOwner: true })),
  };
}
