// The console's listener and the notifier, as a paired device reaches them.
import { once } from 'node:events';
import { Ledger } from '../../audit/ledger.ts';
import { openAudit } from '../../connector/state/database.ts';
import { startWithControl } from '../support/approvals.js';
import { pairDevice, restart } from '../support/device.js';
import { startPushService } from '../support/push-service.js';
import { race, row } from './timing.js';

const FEW = { samples: 9, warm: 2 };
const ACTIONS = ['get_pc_status', 'read_file', 'tail_file', 'git_status', 'search_files'];

/** Appends a true chain of records, by three connectors. The gateway must be stopped or idle. */
export function fillLedger(pc, records) {
  const db = openAudit(pc.state);
  const ledger = new Ledger(db);
  for (let n = 0; n < records; n++) {
    void ledger.append({
      kind: 'call',
      caller: `chat${n % 3}`,
      callerName: `Chat ${n % 3}`,
      action: ACTIONS[n % ACTIONS.length],
      args: { path: `~/runs/run${n % 100}/train.log` },
      outcome: n % 50 === 0 ? 'refused' : 'ok',
      ms: 2.5,
      bytes: 1200,
    });
    if (n % 10_000 === 0) ledger.flush();
  }
  ledger.flush();
  db.close();
}

export async function ownersConsole() {
  const push = await startPushService();
  const limits = { notificationsPerTenMinutes: 10_000, approvalsPerHour: 10_000 };
  const pc = await startWithControl({
    scopes: ['pc.observe', 'pc.notify', 'pc.control'],
    config: { limits, console: { pushOrigins: [push.origin] } },
  });
  const phone = await pairDevice(pc, { push });
  const time = async (work, run, expected, { mostMs, ...rounds } = {}) => {
    const found = await race({ Homeport: run }, expected, { ...FEW, ...rounds });
    row(work, found, 'ms', mostMs && [`${mostMs} ms`, found.Homeport <= mostMs]);
  };
  const asPhone = (tool, args) => async () => (await phone.call(tool, args)).text;
  const asChat = (tool, args) => async () => (await pc.call(tool, args)).text;

  await time('Console: a signed read', asPhone('list_approvals'), /Nothing/);
  await time('Console: a call with a passkey check', asPhone('resume'), /Resumed/);
  await time('`get_digest`', asChat('get_digest'), /Checked/);
  await time(
    '`notify_user`, until the push service has it',
    asChat('notify_user', { message: 'Done' }),
    /^Pushed/,
  );
  for (const command of ['console --local', 'devices'])
    await time(
      `\`homeport ${command}\``,
      async () => (await pc.cli(...command.split(' '))).stdout,
      /this PC/,
    );

  const { socket, topics } = await phone.listen();
  const heard = async () => {
    while (!topics.splice(0).includes('approvals')) await once(socket, 'message');
  };
  let n = 0;
  const held = async () => {
    const command = `echo ${n++}`;
    const asking = pc.call('run_command', { command });
    let approval;
    while (!approval) {
      await heard();
      approval = (await phone.data('list_approvals')).find(({ detail }) => detail === command);
    }
    await phone.data('approve', { id: approval.id });
    const { text } = await asking;
    const [, id] = /^job (\w+)/.exec(text) ?? [];
    return id ? (await pc.call('get_job', { id })).text : text;
  };
  await time('A held command: ask, approve on a device, result', held, /^Exit code 0/);
  socket.close();

  fillLedger(pc, 1_000_000);
  await restart(pc, phone);
  const query = (what, filter, expected) =>
    time(`Audit log of a million records, ${what}`, asPhone('query_audit', filter), expected, {
      mostMs: 300,
    });
  await query('first page', {}, /^50 records/);
  await query('one connector, refused', { caller: 'Chat 1', outcome: 'refused' }, /^50 records/);
  await query(
    'a filter that nothing matches',
    { caller: 'Chat 1', action: 'read_file', outcome: 'refused' },
    /^0 records/,
  );
  await query('a day long past', { until: '2020-01-01T00:00:00Z' }, /^0 records/);
  await time('Checking a chain of a million records', asPhone('check_audit_chain'), /intact/, {
    samples: 1,
    warm: 0,
  });
  await pc.stop();
  push.close();
}
