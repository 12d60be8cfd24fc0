// A PC in the middle of a working day, with something on every screen.
import { appendFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { ClaudeTranscript, CodexTranscript } from '../agents/transcripts.js';
import { startWithControl } from '../approvals.js';

const ANSWER = `The loader **reshuffles the validation set** at every epoch, so the score jumps.

| Run | Val. loss | Spread |
|---|--:|--:|
| before | 0.412 | 0.031 |
| seeded | 0.409 | 0.002 |

The fix is one line in \`data.py\`:

\`\`\`python
DataLoader(val, shuffle=False)
\`\`\``;

function sessions(pc) {
  const begun = (project, minutesAgo, Kind = ClaudeTranscript) =>
    new Kind(pc.home, {
      cwd: dirname(pc.write(`${project}/README.md`, '')),
      time: Date.now() - minutesAgo * 60_000,
    });
  const context = (tokens) => ({ usage: { cache_read_input_tokens: tokens, output_tokens: 2000 } });

  const main = begun('vision', 0.5).title('Find why validation is noisy');
  main.user('Why does the validation loss jump between epochs?');
  main.call('Read', { file_path: 'data.py' }).result('');
  main.call('Bash', { command: 'python eval.py --seed 1' }).result('');
  main.reply(ANSWER).user('Apply it and run the tests.');
  main.call('Edit', { file_path: 'data.py' }).result('');
  main
    .call('Bash', { command: 'python train.py', run_in_background: true })
    .result('', { backgroundTaskId: 'b1' });
  main.call('Bash', { command: 'pytest -q' }, context(84_000)).save().open('busy');

  begun('vision', 190, CodexTranscript).turn('Export the model to ONNX').save();
  begun('site', 12).title('Fix the checkout form').turn('Fix the form.', 'Fixed.', context(132_000)).save();
  const long = begun('site', 0).title('Move to the new router');
  for (let day = 27; day > 0; day--) {
    long.time = Date.now() - day * 86_400_000;
    const turns = day % 7 < 2 ? 0 : 4 + ((day * 7) % 11);
    for (let turn = 0; turn < turns; turn++) long.turn('Go on.', 'Moved.', context(90_000));
  }
  long.save();
  return main;
}

async function watches(pc, chat) {
  const log = pc.write('vision/train.log', 'step 1\n');
  pc.write('site/build.log', '');
  await chat.call('create_status_watch', {
    type: 'schedule',
    name: 'Morning report',
    cron: '0 8 * * 1-5',
    message: 'Read the digest.',
  });
  await chat.call('create_status_watch', {
    type: 'file',
    name: 'Final checkpoint',
    path: '~/vision/final.pt',
    when: 'appears',
  });
  await chat.call('create_status_watch', {
    type: 'log',
    name: 'Training log',
    path: '~/vision/train.log',
    pattern: 'nan',
  });
  appendFileSync(log, 'step 8200: loss is nan\n');
}

/** `config` is added to the gateway's. */
export async function startScene(config) {
  const pc = await startWithControl({ config: { name: 'studio', presence: 'away', ...config } });
  await pc.json('connectors', 'revoke', pc.id);
  const chat = await pc.connect(['pc.observe', 'pc.commands', 'pc.notify', 'pc.control'], 'ChatGPT');
  const other = await pc.connect(['pc.observe', 'pc.notify', 'pc.agents'], 'claude.ai');
  Object.assign(pc, chat);
  const session = sessions(pc);
  await other.call('notify_user', { message: 'The site is deployed: 214 pages, no broken link.' });
  await other.call('read_file', { path: '~/.ssh/id_ed25519' });
  await pc.approved('run_command', { command: 'echo 12 passed' });
  await watches(pc, other);
  pc.write('vision/train.yaml', 'model: vit-b\nlr: 0.003\nbatch_size: 256\nepochs: 40\n');
  const command = await pc.ask('run_command', {
    command: 'rm -r checkpoints/old && python train.py --resume',
    cwd: '~/vision',
  });
  const content = 'model: vit-b\nlr: 0.001\nwarmup_steps: 500\nbatch_size: 256\nepochs: 40\n';
  const diff = await pc.ask('write_file', { path: '~/vision/train.yaml', content });
  return Object.assign(pc, { session, command, diff, other });
}
