import { commandStarts, optionValues } from './options.ts';
import { label } from './rule.ts';
import { held, names, run, script, type Run, type Step, UNKNOWN } from './step.ts';

const SHELLS = /^(?:(?:ba|da|z|k|mk|a|c|tc|fi)?sh|source|\.)$/;
const STANDARD_INPUT = /^\/(?:dev\/(?:stdin|fd\/)|proc\/)/;

/** `inline` are the options that take code, and `valued` the letters of all short options with a value. */
const INTERPRETERS = [
  { name: /^(?:i?python|pypy|py)[\d.]*w?$/, inline: '-c', valued: 'cWX' },
  { name: /^(?:node|nodejs|bun|tsx|ts-node)$/, inline: '-e|-p|--eval|--print', valued: 'epr' },
  {
    name: /^(?:perl|ruby|lua|luajit|rscript|r|julia|osascript)[\d.]*$/,
    inline: '-e|-E|--eval',
    valued: 'eEI',
  },
  { name: /^php[\d.]*$/, inline: '-r', valued: 'rdc' },
  { name: /^(?:expect|tclsh|deno)$/, inline: '-c|eval', valued: 'c' },
];

/** Inline code is passed only if it is made of these words alone, which can do nothing but print. */
const PRINTING_WORDS = names(`import from as print puts echo console log process version versions version_info
  __version__ __file__ platform arch sys executable prefix path torch cuda is_available device_count get_device_name
  tensorflow tf numpy np pandas pd jax devices json JSON load loads dumps stringify stdin indent len math Math sqrt pi
  os getcwd cpu_count datetime date now today time Date new toISOString uuid uuid4 range sum round`);

function onlyPrints(code: string): boolean {
  if (/^import (\w+); ?print\(\1\.__version__\)$/.test(code.trim())) return true;
  // A string that could hold code, or index an object, is left in and so fails the test.
  const bare = code.replace(/(?<![\w'"])(?:'[\w .,:!=-]*'|"[\w .,:!=-]*")/g, '0');
  return (
    /^[\w\s.,;()+*/=-]*$/.test(bare) &&
    (bare.match(/[A-Za-z_]\w*/g) ?? []).every((word) => PRINTING_WORDS.has(word))
  );
}

function shellSteps({ args, input }: Run): Step[] {
  return commandStarts(args, 'oO').flatMap((start) => {
    const has = (letter: string): boolean =>
      args.slice(0, start).some((arg) => /^-\w+$/.test(arg) && arg.includes(letter));
    const first = args[start];
    if (has('c')) return script(first ?? UNKNOWN, 'bash', input);
    if (has('s') || first === undefined || STANDARD_INPUT.test(first)) return script(input);
    return has('n') ? [] : run(args.slice(start), input);
  });
}

function powershellCall({ args, input }: Run): Step[] {
  for (let at = 0; at < args.length; at++) {
    const option = /^(?:--?|\/)(\w+)$/.exec(args[at] ?? '')?.[1]?.toLowerCase();
    const is = (full: string): boolean => option !== undefined && full.startsWith(option);
    if (is('encodedcommand') || option === 'ec')
      return held('runs an encoded command, which cannot be checked');
    const rest = args.slice(option === undefined ? at : at + 1);
    if (rest[0] === '-' && (option === undefined || is('command') || is('file'))) break;
    if (is('file')) return run(rest, input);
    if (option === undefined || is('command') || option === 'cwa')
      return script(rest.join(' '), 'powershell');
    if (/^(?:ex|ep|w|v|in|if|o|conf|settings|psc|cus)/.test(option) && !is('interactive')) at++;
  }
  return script(input, 'powershell');
}

/** `Start-Process git -ArgumentList 'reset','--hard'`, and cmd's `start "title" /wait program`. */
function startSteps({ name, args }: Run): Step[] {
  const words = args.filter(
    (arg, index) =>
      !/^(?:\/(?:b|i|min|max|wait|d)|-(?:filepath|argumentlist|args|wait|nonewwindow|passthru|verb|windowstyle|workingdirectory)|)$/i.test(
        arg,
      ) && !/^(?:\/d|-verb|-windowstyle|-workingdirectory)$/i.test(args[index - 1] ?? ''),
  );
  const split = (from: number): string[] => words.slice(from).flatMap((word) => word.split(/[ ,]+/));
  const from = (at: number): Step[] => run([...words.slice(at, at + 1), ...split(at + 1)]);
  // The first word of cmd's start may be the window's title.
  return name === 'start' ? [...from(0), ...from(1)] : from(0);
}

function cmdCall({ args, input }: Run): Step[] {
  const at = args.findIndex((arg) => /^(?:\/\/?\w)*\/\/?[ckr]/i.test(arg));
  if (at < 0) return script(input, 'cmd');
  return script(
    args
      .slice(at)
      .join(' ')
      .replace(/^(?:\/\/?\w)*?\/\/?[ckr]/i, ''),
    'cmd',
  );
}

/** The Python or JavaScript that a call is plainly given, as its one option or as its input. */
export function inlineCode({ name, args, input }: Run): string | undefined {
  if (!/^(?:python[\d.]*|node)$/.test(name)) return undefined;
  const [option, code] = args[0] === '--input-type=module' ? args.slice(1) : args;
  if (option === undefined || option === '-') return input;
  return (name === 'node' ? /^-[ep]$/ : /^-c$/).test(option) ? code : undefined;
}

/** What a shell or interpreter is asked to run. Undefined for any other program. */
export function interpretedSteps(call: Run): Step[] | undefined {
  const { name, args, input } = call;
  if (SHELLS.test(name)) return shellSteps(call);
  if (name === 'powershell' || name === 'pwsh') return powershellCall(call);
  if (name === 'cmd') return cmdCall(call);
  if (name === 'start' || name === 'start-process') return startSteps(call);
  if (name === 'eval') return held('runs text as a command (eval), which cannot be checked');
  if (name === 'trap') return script(args.find((arg) => !arg.startsWith('-')));
  if (name === 'alias') return args.flatMap((arg) => script(/=(.*)/s.exec(arg)?.[1]));
  if (name === 'hash' && args.includes('-p')) return held('gives a program another name (hash -p)');
  if (name === 'forfiles') return script(args[args.findIndex((arg) => /^[/-]c$/i.test(arg)) + 1], 'cmd');

  const interpreter = INTERPRETERS.find((one) => one.name.test(name));
  if (!interpreter) return undefined;
  const own = /^(?:deno|bun)$/.test(name) && args[0] === 'run' ? args.slice(1) : args;
  // These two have subcommands and tasks, which are not files to run.
  if (/^(?:deno|bun)$/.test(name) && /^(?!eval$)[a-z:]+$/.test(own[0] ?? '')) return [];
  return commandStarts(own, interpreter.valued).flatMap((start) => {
    const code = optionValues(own.slice(0, own[start] === 'eval' ? start + 2 : start), interpreter.inline);
    const fromInput =
      start === own.length || own.slice(0, start).includes('-') || STANDARD_INPUT.test(own[start] ?? '');
    if (code.length === 0 && !fromInput) return run(own.slice(start), input);
    return (code.length > 0 ? code : [input ?? '']).every(onlyPrints)
      ? []
      : held(`runs code that cannot be checked (${label(call)})`);
  });
}
