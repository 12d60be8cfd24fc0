// Runs a command in namespaces of its own, where no packet can go anywhere but loopback.
import { spawnSync } from 'node:child_process';
import { debianProgram } from './system-programs.js';

const PREPARE = [
  'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up',
  // From another network namespace, Xvfb would take a real display's number for free and replace its socket.
  'mkdir -p -m 1777 /tmp/.X11-unix && mount -t tmpfs tmpfs /tmp/.X11-unix',
  // Names are asked of port 53 in the namespace, where a test can listen for them.
  'echo nameserver 127.0.0.1 > /tmp/.X11-unix/resolv.conf',
  '{ [ ! -e /etc/resolv.conf ] || mount --bind /tmp/.X11-unix/resolv.conf /etc/resolv.conf; }',
];

/** Gives the command's exit code. */
export function runOnLoopbackOnly(command, env) {
  debianProgram(['ip'], ['iproute2']);
  const asRoot = process.getuid() === 0 ? [] : ['--user', '--map-root-user'];
  // When the first process of a PID namespace ends, the system ends all the others.
  const namespaces = [...asRoot, '--net', '--pid', '--fork', '--kill-child', '--mount-proc'];
  const inside = ['sh', '-c', `${PREPARE.join(' && ')} && "$@"; exit $?`, 'sh', ...command];
  const { status, error } = spawnSync('unshare', [...namespaces, ...inside], { env, stdio: 'inherit' });
  if (error) throw new Error('This needs Linux and its unshare program.', { cause: error });
  return status ?? 1;
}
