// Good input of each kind, for the fuzzers to damage. No sample names a host but this one.
import { readFileSync } from 'node:fs';
import { falling, lines, range, stamp, steps, tqdm, traceback } from '../../connector/tools/training/logs.js';

/** Planted in files. No answer may hold eight of its characters in a row. */
export const SECRET = 'Zq7Kx9Vw3Jm5Yb8Rt2Hn6Lc4Fd1Gs0PaXeUi';
export const TOKEN = 'ghp' + `_${SECRET}`;
const PIECES = new RegExp(
  range(0, SECRET.length - 8)
    .map((at) => SECRET.slice(at, at + 8))
    .join('|'),
  'i',
);
export const leaks = (text) => PIECES.test(text);

const marker = (edge) => `-----${edge} OPENSSH PRIVATE ` + 'KEY-----';
export const SECRET_LINES = [
  `token ${TOKEN} used`,
  `password=${SECRET}`,
  `{"api_key": "${SECRET}"}`,
  `Authorization: Bearer ${SECRET}`,
  `error: cannot reach postgres://app:${SECRET}@localhost/shop`,
  `RuntimeError: step=5 loss=0.5 ${TOKEN}=3`,
  [marker('BEGIN'), SECRET + SECRET, marker('END')].join('\n'),
];

const some = range(100, 1000, 100);
const each = (line) => lines(some.map((step) => line(step, falling(step))));
const history = some.map((step) => ({ epoch: step / 500, loss: Number(falling(step)), step }));

/** By file name, which can decide the format. */
export const TRAINING_LOGS = {
  'plain.log': steps(10, 200),
  'timed.log': each(
    (step, loss) => `${stamp(step)},123 INFO Epoch [1/3], Step [${step}/5000], Loss: ${loss}`,
  ),
  'tqdm.log': some
    .map((step) => tqdm('Epoch 2/4', step, 2000, { postfix: `loss=${falling(step)}` }))
    .join(''),
  'lightning.log':
    tqdm('Epoch 3', 500, 500, { postfix: 'v_num=7, train_loss=0.412, val_loss=0.530' }) +
    tqdm('Validation DataLoader 0', 20, 40, { nested: true }),
  'trainer.log': each(
    (step, loss) => `${tqdm('', step, 3400)}\r{'loss': ${loss}, 'grad_norm': 1.5, 'epoch': ${step / 500}}`,
  ),
  'keras.log': `Epoch 2/5\n${each((step, loss) => `${step}/2000 ━━━━ 1:00 100ms/step - accuracy: 0.9 - loss: ${loss}`)}`,
  'crashed.log': steps(10, 100) + traceback('torch.OutOfMemoryError: CUDA out of memory.'),
  'metrics.jsonl': each((step, loss) => `{"step": ${step}, "loss": ${loss}, "_timestamp": ${1.7e9 + step}}`),
  'metrics.csv': `epoch,step,train_loss,val_acc\n${each((step, loss) => `1,${step},${loss},0.9`)}`,
  'metrics.json': JSON.stringify(history),
  'trainer_state.json': JSON.stringify({ global_step: 1000, log_history: history, max_steps: 2400 }, null, 2),
};

export const BUILD_LOGS = {
  'gcc.log':
    "gcc -c a.c\na.c: In function 'main':\na.c:3:19: error: 'x' undeclared\n    3 | x = 1;\nmake: *** [Makefile:2: all] Error 1\n",
  'python.log': `collected 3 items\n${traceback("KeyError: 'k'")}E       assert 1 == 2\n1 failed in 0.12s\n`,
  'npm.log':
    '> tsc\na.ts(1,7): error TS2322: Type is wrong.\nnpm error code 2\nnpm error Missing script: "b"\n',
  'service.log': `{"level":"error","msg":"no db"}\nlevel=error msg="gave up"\n${stamp(0)},678 - app - ERROR - no connection\n`,
};

// oxfmt-ignore
export const PATHS = [
  '~', '.', 'logs/app.log', '~/runs/vit/train.log', 'runs/latest', 'projects/shop', 'projects/shop/src/cart.js',
  'data/sales.csv', '"Documents/Tax Return 2026.txt"', 'Downloads/paper.pdf', 'logs/app.log.1.gz', 'new/file.txt',
  'secrets.log', '.env', '.ssh/id_ed25519', '.homeport/state.db', '../outside.txt', 'way-out', 'loop', 'pipe',
  'projects/shop/.git/config', 'C:\\Users\\me\\a.txt',
];

// oxfmt-ignore
export const PATTERNS = [
  'error|FATAL', '^\\d{4}-\\d+ (WARN|INFO)', 'ghp_[A-Z].*', '(a+)+$', '(?i)\\bloss=\\S+', '[[:alpha:]]{2,30}', '\\p{Lu}\\pL*',
  '(?P<n>x*)*?', '\\Qa.b\\E', '*.log', '**/{a,b}?.js', 'password=.',
];

export const SAFE_COMMANDS = [
  ...['everyday', 'edge'].flatMap((name) =>
    readFileSync(new URL(`../safe-commands/${name}-commands.txt`, import.meta.url), 'utf8').match(
      /^[^#[\n].*/gm,
    ),
  ),
  ...[
    'cat',
    'grep -a .',
    'head -c 60',
    'cut -c12-',
    'tail -n 3',
    'sed s/ghp_//',
    'sort -k2',
    'rg -o Z.+',
  ].flatMap((start) => ['secrets.log', '.env', 'way-out'].map((path) => `${start} ${path}`)),
];
