// Runs in a PID namespace of its own, where it may choose the next pid. Prints what its watches said.
import { writeFileSync } from 'node:fs';
import { spawnChild, startHomeport, stopAll, stopChild, until } from './homeport.js';

const sleeper = () => spawnChild('sleep', ['600'], { stdio: 'ignore' });

const pc = await startHomeport({ scopes: ['pc.observe', 'pc.notify'] });
const first = sleeper();
await pc.call('create_status_watch', { type: 'process', pid: first.pid });
await pc.call('watch_job', { name: 'job', pid: first.pid });
await pc.stop();
await stopChild(first);
writeFileSync('/proc/sys/kernel/ns_last_pid', String(first.pid - 1));
const second = sleeper();
await pc.start();
await until(async () => (await pc.call('list_status_watches')).text.includes('2 watches ended'));
const events = (await pc.json('watches', '--ended')).map(({ latest }) => latest.text);
console.log(JSON.stringify({ pids: [first.pid, second.pid], events }));
await stopAll();
