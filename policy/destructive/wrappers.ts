import { assignmentSteps } from './bash.ts';
import { commandStarts, optionValues } from './options.ts';
import { afterVerb } from './rule.ts';
import { names, run, script, type Run, type Step, UNKNOWN } from './step.ts';

/** A program that runs the command given in its arguments. */
interface Wrapper {
  programs: string;
  verb?: string;
  /** The letters of the short options that take a value. */
  valued?: string;
  /** Operands before the command. */
  skip?: number;
  /** It joins the words and hands them to a shell. */
  joins?: boolean;
  /** Given no command, it starts a shell that reads what is piped in. */
  shell?: boolean;
  /** Options whose value is a script. */
  scripts?: string;
  /** Only these are programs: any other word is a subcommand or a task. */
  only?: RegExp;
}

const CONTAINERS = 'docker podman nerdctl docker-compose';

const WRAPPERS: readonly Wrapper[] = [
  { programs: 'sudo doas pkexec run0 gsudo', valued: 'ugphCDRrtTU', shell: true },
  { programs: 'su runuser sg script', valued: 'cgGsu', scripts: '-c|--command', shell: true },
  { programs: 'env', valued: 'uCSP', scripts: '-S|--split-string' },
  {
    programs:
      'command builtin nohup setsid busybox toybox unbuffer caffeinate chronic fakeroot xvfb-run cross-env',
  },
  { programs: 'exec time nice ionice stdbuf strace ltrace systemd-run srun dotenv', valued: 'acefinopu' },
  { programs: 'unshare nsenter firejail systemd-inhibit', valued: 't', shell: true },
  { programs: 'timeout gtimeout taskset chrt', valued: 'sk', skip: 1 },
  { programs: 'chroot flock', valued: 'wEc', skip: 1, scripts: '-c|--command', shell: true },
  { programs: 'xargs', valued: 'aEdILnPsJ' },
  { programs: 'watch parallel entr', valued: 'njS', joins: true },
  { programs: 'at batch', valued: 'fqt', skip: 9, shell: true },
  { programs: 'ssh', valued: 'BbcDEeFIiJLlmOoPpQRSWw', skip: 1, joins: true, shell: true },
  { programs: 'ansible', valued: 'amiuef', skip: 9, scripts: '-a|--args' },
  { programs: 'sshpass', valued: 'pfd' },
  { programs: 'screen', valued: 'Scp' },
  {
    programs: 'tmux',
    verb: 'new|new-*|neww|split*|send|send-keys|run|run-shell',
    valued: 'stncFe',
    joins: true,
  },
  { programs: 'wsl', valued: 'du', joins: true, shell: true },
  { programs: 'npx pnpx bunx uvx', valued: 'pcw', scripts: '-c|--call' },
  { programs: 'npm pnpm yarn bun bundle', verb: 'exec|x|dlx', valued: 'pc', scripts: '-c|--call' },
  { programs: 'pnpm yarn bun', only: /^(?:homeport|rimraf|del-cli|prisma)$/ },
  { programs: 'uv poetry pipenv pipx pdm conda mamba micromamba pixi', verb: 'run', valued: 'np' },
  { programs: CONTAINERS, verb: 'exec|run', valued: 'euwvpmlh', skip: 1, scripts: '--entrypoint' },
  {
    programs: CONTAINERS,
    verb: 'compose|container exec|run',
    valued: 'euwvpmlh',
    skip: 1,
    scripts: '--entrypoint',
  },
  { programs: 'kubectl oc k', verb: 'exec', valued: 'cn', skip: 1 },
  { programs: 'adb', verb: 'shell', joins: true, shell: true },
  { programs: 'git', verb: 'submodule foreach', joins: true },
  { programs: 'git', verb: 'bisect run' },
  { programs: 'git', verb: 'rebase|difftool', valued: 'x', skip: 9, scripts: '-x|--exec|--extcmd' },
];
const INDEXED = WRAPPERS.map((wrapper) => ({ ...wrapper, programs: names(wrapper.programs) }));

function wrapped(wrapper: Omit<Wrapper, 'programs'>, call: Run): Step[] {
  const args = wrapper.verb === undefined ? call.args : afterVerb(wrapper.verb, call.args);
  if (!args) return [];
  const starts = commandStarts(args, wrapper.valued, wrapper.skip);
  // su takes its options after the user's name too.
  const own = /^(?:su|runuser|sg|script)$/.test(call.name) ? args : args.slice(0, Math.max(...starts));
  const scripts = wrapper.scripts === undefined ? [] : optionValues(own, wrapper.scripts);
  const noCommand = starts.includes(args.length) || own === args;
  return [
    ...scripts.flatMap((text) => script(text, 'bash', call.input)),
    ...(wrapper.shell && noCommand && scripts.length === 0 ? script(call.input) : []),
    ...own.flatMap((arg) => assignmentSteps(arg.split('=', 1)[0] ?? '', arg.slice(arg.indexOf('=') + 1))),
    ...starts.flatMap((start) => {
      const words = args.slice(start);
      if (words.length === 0) return call.name === 'parallel' ? script(call.input) : [];
      if (wrapper.only?.test(words[0] ?? '') === false) return [];
      if (wrapper.joins) return script(words.join(' '), 'bash', call.input);
      if (call.name !== 'xargs') return run(words, call.input);
      const [mark = '{}'] = optionValues(own, '-I|-J|--replace');
      return run([...words.map((word) => word.replaceAll(mark, UNKNOWN)), UNKNOWN]);
    }),
  ];
}

/** The commands of `find -exec … ;` and `fd -x …`. */
function perFile({ args }: Run, option: RegExp): Step[] {
  const commands: string[][] = [];
  let open: string[] | undefined;
  for (const arg of args) {
    if (open && (arg === ';' || (arg === '+' && open.at(-1) === UNKNOWN))) open = undefined;
    else if (open) open.push(arg.replaceAll('{}', UNKNOWN));
    else if (option.test(arg)) commands.push((open = []));
  }
  return commands.flatMap((words) => run(words));
}

/** The commands that this one runs in its turn. */
export function wrappedSteps(call: Run): Step[] {
  if (call.name === 'command' && /^-[vV]$/.test(call.args[0] ?? '')) return [];
  if (call.name === 'find') return perFile(call, /^-(?:exec|ok)(?:dir)?$/);
  if (/^fd(?:find)?$/.test(call.name)) return perFile(call, /^(?:-[a-zA-Z]*[xX]|--exec(?:-batch)?)$/);
  return INDEXED.filter(({ programs }) => programs.has(call.name)).flatMap((wrapper) =>
    wrapped(wrapper, call),
  );
}
