import { beforeAll, describe, expect, it } from 'vitest';
import { startHomeport } from '../../../support/homeport.js';
import { falling, lines, range, stamp, statusOf, steps, tqdm } from './logs.js';

let pc;
beforeAll(async () => {
  pc = await startHomeport();
  pc.program('nvidia-smi', '#!/bin/sh\necho "No devices were found"\n');
});
const status = (content, name) => statusOf(pc, content, { name });
const hundred = range(10, 1000, 10);

describe('progress bars', () => {
  const epoch = (number, upTo) =>
    range(1, upTo, 4)
      .map((step) =>
        tqdm(`Epoch ${number}/40`, step, 1000, { postfix: `loss=${falling((number - 9) * 1000 + step)}` }),
      )
      .join('');

  it('gives the place, speed, time left and trend of a tqdm bar', async () => {
    expect(await status([epoch(9, 1000), epoch(10, 1000), epoch(11, 1000), epoch(12, 637)].join('\n')))
      .toMatchInlineSnapshot(`
      "Training is running and improving. ~/train.log, written now
      epoch 12/40, step 637/1000, 20.0 it/s, about 24 min left
      loss 0.1679, down 38% over the last 1,456 steps  █▆▅▄▃▂▂▁ (1.994 at epoch 9, step 1)"
    `);
  });

  it('reads a slow bar in seconds a step', async () => {
    expect(await status(tqdm('', 100, 1000, { rate: 0.25, postfix: 'loss=1.5' }))).toContain(
      'step 100/1000, 4.0 s/it, about 60 min left',
    );
  });

  it('takes the epoch from the outer of two nested bars', async () => {
    const inner = tqdm('', 30, 100, { rate: 1, postfix: 'loss=0.7', nested: true });
    expect(await status(tqdm('', 3, 10, { rate: 0.01 }) + inner)).toContain(
      'epoch 4/10, step 30/100, 1.0 it/s, about 11 min left',
    );
  });

  it('keeps to the training bar while Lightning validates', async () => {
    const text = await status(
      tqdm('Epoch 3', 500, 500, { postfix: 'v_num=7, train_loss=0.412, val_loss=0.530' }) +
        tqdm('Validation DataLoader 0', 40, 40, { nested: true }),
    );
    expect(text).toMatch(
      /^Training is running\..*\nepoch 3, step 500\/500.*\ntrain_loss 0.412\nval_loss 0.53$/,
    );
  });

  it('reads the Rich bar of Lightning, whose last epoch is an index', async () => {
    const bar = (number, done) =>
      `Epoch ${number}/1 ━━━━╸━━ ${done}/120 0:01:00 • 0:0${done === 60 ? 1 : 0}:00 1.00it/s v_num: 0 train/loss: 1.559`;
    expect(await status(lines([bar(0, 60)]))).toContain(
      'epoch 0/1, step 60/120, 1.0 it/s, about 3 min left\ntrain/loss 1.559',
    );
  });

  it.each([
    ['numbers', (value) => value],
    ['quoted numbers', (value) => `'${value}'`],
  ])('joins the bar of Hugging Face with its records of %s', async (_name, write) => {
    const record = (step) =>
      `{'loss': ${write(falling(step))}, 'learning_rate': ${write('5e-05')}, 'epoch': ${write(step / 500)}}`;
    const log = range(100, 1000, 100).map(
      (step) => `${tqdm('', step, 3400)}\r     \r${record(step)}\n${tqdm('', step, 3400)}`,
    );
    const text = await status(log.join('') + tqdm('', 20, 20, { nested: true }));
    expect(text).toMatch(
      /improving.*\nepoch 2, step 1000\/3400, 20.0 it\/s, about 2 min left\nloss 0.5, down/,
    );
  });

  it.each([
    ['Keras 2', '\b\b\r 400/1000 [====>.....] - ETA: 1:00 - loss: 0.3500 - accuracy: 0.9000'],
    [
      'Keras 3',
      '\b\b\r\x1b[1m 400/1000\x1b[0m \x1b[32m━━━\x1b[0m\x1b[37m━━━━\x1b[0m \x1b[1m1:00\x1b[0m 100ms/step - accuracy: 0.9000 - loss: 0.3500',
    ],
  ])('reads %s, with its epoch a megabyte back', async (_name, bar) => {
    const text = await status(`Epoch 2/5\n${bar.repeat(15_000)}`);
    expect(text).toContain('epoch 2/5, step 400/1000, 10.0 it/s, about 6 min left\nloss 0.35\naccuracy 0.9');
  });

  it('takes the bar of evaluate() after fit() as validation', async () => {
    const bar = (total, loss) => `${total}/${total} ━━━━ 5s 50ms/step - loss: ${loss}`;
    expect(await status(lines(['Epoch 3/3', bar(100, 0.3), bar(20, 0.9)]))).toMatch(
      /finished.*\nepoch 3\/3, step 100\/100\nloss 0.3\nval_loss 0.9$/,
    );
  });

  it('takes a bare bar as training once the log has said so', async () => {
    expect(await status(`***** Running training *****\n${tqdm('', 100, 3000)}`)).toMatch(
      /^Training is running\..*\nstep 100\/3000/,
    );
  });

  it('finds the epoch in the columns of Ultralytics', async () => {
    expect(await status(tqdm('  12/100   2.4G   1.132   1.523   40   640', 4, 8))).toContain(
      'epoch 12/100, step 4/8',
    );
  });

  it('reads Keras with verbose=2', async () => {
    const log = range(1, 4).map(
      (number) => `Epoch ${number}/10\n600/600 - 60s - 100ms/step - loss: ${falling(number * 250)}`,
    );
    expect(await status(lines([...log, 'Epoch 5/10']))).toMatch(
      /improving.*\nepoch 5\/10.*about 6 min left\nloss 0.5/,
    );
  });
});

describe('lines of text', () => {
  it.each([
    (step, loss) => `step=${step} loss=${loss}`,
    (step, loss) => `step: ${step}, loss: ${loss}, lr: 1e-4`,
    (step, loss) => `step ${step} | loss ${loss} | tok/s 8000`,
    (step, loss) => `iter ${step}: loss ${loss}, time 120.5ms, mfu 31.2%`,
    (step, loss) => `Epoch [1/3], Step [${step}/5000], Loss: ${loss}`,
    (step, loss) => `Epoch: [0][${step}/5000]\tTime 0.2 (0.3)\tLoss ${loss} (0.9)`,
    (step, loss) => `Train Epoch: 1 [${step}/60000 (1%)]\tLoss: ${loss}`,
    (step, loss) => `INFO [test.py:12] Step ${step.toLocaleString('en')} Train Loss: ${loss}`,
    (step, loss) => `step=${step} loss=tensor(${loss}, device='cuda:0')`,
    (step, loss) => `step=${step} loss=${loss.replace('.', ',')}`,
    (step, loss) => `{"step": ${step}, "loss": ${loss}, "note": "loss=9"}`,
    (step, loss) => `{"metrics":{"loss":${loss}},"global_step":${step}}`,
  ])('reads style %#', async (line) => {
    const text = await status(lines(hundred.map((step) => line(step, falling(step)))));
    expect(text).toMatch(/^Training is running and improving.*\n.*step 1000\b.*\nloss 0.5, down/);
  });

  it('tells training from validation on one line', async () => {
    expect(await status('Epoch 3/9 | Train Loss: 0.31 Acc: 0.9 | Val Loss: 0.45 Acc: 0.8\n')).toContain(
      'loss 0.31\nval_loss 0.45, acc 0.9, val_acc 0.8',
    );
  });

  it.each(['it/s=20.0', '| 20.0 it/s', '0.05s/it'])('uses a speed that is written as %s', async (speed) => {
    expect(await status(`epoch=12/40 step=637/1000 loss=0.41 ${speed}\n`)).toContain(
      'epoch 12/40, step 637/1000, 20.0 it/s, about 24 min left',
    );
  });

  it('passes over a step that is too large to count', async () => {
    expect(await status(`${steps(10, 1000)}step=1e308 loss=0.5\n`)).toContain('step 1000/2000');
    const bar = '9/20 ━━━━ 1:00 100ms/step - loss: 0.5\n';
    expect(await status(`Epoch 2/${'9'.repeat(400)}\n${bar}`)).not.toContain('Infinity');
  });

  it('does not take the size of a batch for a step', async () => {
    expect(await status(lines(range(1, 4).map((epoch) => `Epoch ${epoch}/9 batch=32 loss=0.5`)))).toContain(
      '\nepoch 4/9\n',
    );
  });

  it('gives no speed or time left when the log has no times', async () => {
    expect((await status(steps(10, 1000))).split('\n')[1]).toBe('step 1000/2000');
  });

  it.each([
    ['a date', (step) => `${stamp(step / 2)},123 INFO`],
    ['a time of day that passes midnight', (step) => `[${stamp(6000 + step / 2).slice(11)}]`],
  ])('takes the speed from %s', async (_name, time) => {
    const log = lines(hundred.map((step) => `${time(step)} step ${step}/2200 loss ${falling(step)}`));
    expect(await status(log)).toContain('step 1000/2200, 2.0 it/s, about 10 min left');
  });

  it.each(['step=10', 'step=1010/2000 loss=0.', 'step=1010/2000 loss=0'])(
    'passes over the half-written line %s',
    async (half) => {
      expect(await status(steps(10, 1000) + half)).toBe(await status(steps(10, 1000)));
    },
  );

  it.each([
    ['no final line break', (log) => log.trimEnd()],
    ['UTF-16 and CRLF', (log) => Buffer.from(`\ufeff${log.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['colour', (log) => log.replaceAll('loss', '\x1b[32mloss\x1b[0m')],
  ])('gives the same answer with %s', async (_name, save) => {
    expect(await status(save(steps(10, 1000)))).toBe(await status(steps(10, 1000)));
  });

  it('keeps the rare records among megabytes of redraws', async () => {
    const redraws = (from) =>
      range(from + 1, from + 5000)
        .map((step) => tqdm('', step, 90_000))
        .join('');
    const log = range(0, 7).map(
      (index) => `${redraws(index * 5000)}\r   \r{'loss': ${falling(index * 100)}}\n`,
    );
    expect(await status(log.join('') + redraws(40_000))).toMatch(
      /step 45000\/90000.*\nloss 0.6452, down 39% over the last 20,000 steps/,
    );
  });

  it('reads a JSON array of records', async () => {
    const records = hundred.map((step) => ({ step, loss: Number(falling(step)) }));
    expect(await status(JSON.stringify(records), 'metrics.json')).toMatch(
      /improving.*\nstep 1000\nloss 0.5, down/,
    );
  });

  it('reads the end of a log that is larger than its reach', async () => {
    const log = lines(
      range(1, 160_000).map((step) => `step=${step} loss=${(1e4 / (step + 1e4)).toFixed(5)} lr=0.0003`),
    );
    expect(await status(log)).toMatch(/improving.*\nstep 160000\nloss 0.05882, down/);
  });
});

describe('tables', () => {
  const table = [['step', 'loss', 'lr'], ...hundred.map((step) => [step, falling(step), '0.0003'])];
  const clean = lines(table.map((row) => row.join(',')));

  it.each([
    ['semicolons and decimal commas', clean.replaceAll(',', ';').replaceAll('.', ',')],
    ['tabs', clean.replaceAll(',', '\t')],
    ['quoted cells', clean.replace(/[^,\n]+/g, '"$&"')],
    ['padded cells', clean.replaceAll(',', ' ,  ')],
    ['capitals in the header', clean.replace('step,loss', 'Step,Loss')],
    ['a title and empty rows', `Run 7, second try\n\n${clean}\n,,\n`],
    ['a row of totals', `${clean}Total,90.1,0.03\n`],
    ['a column of labels and a sum', `${clean.replace(/^(?=.)/gm, 'run,')}Total,50500,90.1,0.03\n`],
    ['a half-written row', `${clean}1010,0.`],
  ])('reads a CSV with %s', async (_name, content) => {
    const expected = await status(clean, 'metrics.csv');
    expect(expected).toMatch(/improving.*\nstep 1000\nloss 0.5, down.*\nlr 3e-4$/);
    expect(await status(content, 'metrics.csv')).toBe(expected);
  });

  it('fills in the sparse rows of Lightning', async () => {
    const rows = range(0, 4).flatMap((epoch) => [
      `${epoch},${epoch * 200 + 199},${falling(epoch * 250)},`,
      `${epoch},${epoch * 200 + 199},,0.9${epoch}`,
    ]);
    const text = await status(lines(['epoch,step,train_loss,val_loss', ...rows]), 'metrics.csv');
    expect(text).toMatch(
      /improving; val_loss is getting worse.*\nepoch 4, step 999\ntrain_loss 0.5, .*\nval_loss 0.94, up/,
    );
  });

  it('reads trainer_state.json, and says that it lags', async () => {
    const log_history = hundred.map((step) => ({ epoch: step / 800, loss: Number(falling(step)), step }));
    const state = { epoch: 1.25, global_step: 1000, log_history, max_steps: 2400, num_train_epochs: 3 };
    expect(await status(JSON.stringify(state, null, 2), 'trainer_state.json')).toMatch(
      /improving.*\nepoch 1.25\/3, step 1000\/2400\nloss 0.5, .*\nThis file is saved only with a checkpoint/,
    );
  });
});

describe('secrets', () => {
  it.each([
    ['train.log', 'step=1 loss=0.5 password=73914628 wandb_key=73914628 hf_token: 73914628\n'],
    ['train.jsonl', '{"step": 1, "loss": 0.5, "auth": {"pin": 73914628}, "api_key": "73914628"}\n'],
    ['train.csv', 'step,loss,db_password,token\n1,0.5,73914628,73914628\n'],
  ])('shows no secret of %s as a metric', async (name, content) => {
    expect((await status(content, name)).split('\n').slice(1)).toEqual(['step 1', 'loss 0.5']);
  });

  it('redacts a quoted error before it shortens it', async () => {
    const text = await status(
      `${steps(10, 50)}ValueError: ${'x '.repeat(135)}ghp_${'Q7'.repeat(18)} ${'y'.repeat(99)}\n`,
    );
    expect(text).toContain('[redacted]');
    expect(text).not.toContain('Q7');
  });
});
