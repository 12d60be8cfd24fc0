/** A cause says what broke. A logged error may be harmless. An outcome only says that something failed. */
export type Kind = 'cause' | 'logged' | 'outcome';

const raw = String.raw;
const COLOUR = raw`(?:\x1b\[[0-9;]*[mK])*`;

export const TRACEBACK = 'Traceback .most recent call last';

/**
 * What ripgrep looks for in the bytes of a log. Every line that a rule below accepts holds one.
 * Each starts with plain text, which keeps ripgrep on its fast path, and reads the same in JavaScript.
 * A few more distinct beginnings would halve its speed: run the benchmark after adding one.
 */
export const HINTS: readonly string[] = [
  TRACEBACK,
  raw`error${COLOUR}(?::|\[| ${COLOUR} ?[A-Z]{1,8}\d| [A-Z][a-z])`,
  raw`error(?:["\]]|\x1b|  )`,
  raw`level=(?:error|fatal|panic|crit)`,
  raw`level": ?[56]0`,
  raw`npm error|ERR(?:!|_PNPM_)`,
  raw`Error${COLOUR}(?:[:")\]]| \[| \d| at | in | response|\r?$)`,
  raw`Exception${COLOUR}(?::| in |\r?$)`,
  'ERROR',
  'FATAL|CRITICAL|SEVERE',
  raw`fatal${COLOUR}[:"]|Fatal |critical"`,
  raw`panic(?::|ked at)`,
  'FAIL',
  raw`not ok \d|● `,
  raw`(?:^|m)E   `,
  'E: (?:Unable|Failed|Package)',
  raw`\.go:\d+:\d+: `,
  raw`\.kts?:\d+:\d+ `,
  raw`: \*\*\* |build stopped|What went wrong`,
  raw`undefined (?:reference|symbol)|Undefined symbols|multiple definition|cannot find -l`,
  raw`Segmentation fault|segfault at|core dumped|Bus error|terminate called|' failed\.`,
  raw`Killed|ut of memory|oom-kill`,
  raw`: (?:command )?not found|No space left|: Permission denied|: No such file or`,
  raw`failed to solve|failed with exit|exited with code [1-9]|non-zero code`,
  raw`not recognized as|not found: |curl: \(\d|\[emerg\]`,
];

const anyOf = (...sources: readonly string[]): RegExp => new RegExp(sources.join('|'));

/** What CI runners, docker and launchers put before each line. */
const PREFIX = /^(?:\d{4}-\d\d-\d\dT[\d:.]+Z |#\d+ \d+\.\d+ |\[rank\d+\]: ?|[a-z][\w.-]{0,60} +\| (?=\S))+/;

const HARMLESS = anyOf(
  raw`^\s*(?:[✓✔√]|ok \d|PASS\b|--- (?:PASS|SKIP)|=== RUN|\[ +(?:OK|RUN) +\]|# Subtest|std(?:out|err) \|)`,
  raw`\.\.\. (?:ok|ignored)$|\s(?:PASSED|XFAIL|SKIPPED)\b|^(?:PASSED|XFAIL)|# TODO|● Console`,
  // Source code that a compiler or test runner quotes, and commands that a shell echoes.
  raw`^\s*>? ?\d* ?\| |^\s*(?:raise|except|throw|catch|class|echo) |^\++ `,
);

const LEVEL =
  /\b(?:level|severity|levelname|lvl)"?(?:=|: ?)"?(\w+)|(?<![\w./='`-])(TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|CRITICAL|SEVERE)(?![\w./=-])|\[(debug|info|warn(?:ing)?|error) *\]|\b(\w*[Ww]arning|note|warn|error)(?::| [A-Z]+\d)|^npm (warn)|\w(Error|Exception):/;
const MILD_LEVEL = /^(?:trace|debug|info|notice|note|warn|\w*warning|[1-4]0)/i;
const GRAVE_LEVEL = /^(?:fatal|panic|crit|60)/i;
const ERROR_LEVEL = /^(?:error|exception|severe|50)$/i;

const OUTCOME = anyOf(
  raw`make(?:\[\d+\])?: \*\*\* (?:\[|Waiting)|ninja: build stopped|\bFAILED\b|^\s*FAIL\b(?!:)|BUILD FAILURE|^FAILURE: `,
  raw`error: (?:ld returned|linker command failed|could not compile|aborting due to|test failed)`,
  raw`^npm (?:error|ERR!) (?:code|errno|path|command|Lifecycle|A complete log)|^error Command failed`,
  raw`failed with exit|exited with code [1-9]|non-zero code|Process completed with exit code`,
  raw`did not complete successfully|^\[ERROR\] (?:COMPILATION ERROR|Tests run:|Failures: *$|Errors: *$)`,
  raw`^\S+\.py:\d+: \w+$`,
);

const ADVICE = anyOf(
  raw`^(?:npm (?:error|ERR!)|\[ERROR\])(?:\s*$|  | (?:To see|Re-run|For more|(?:-> )?\[Help))`,
  raw`\b(?:ERROR|[Ee]rror|FAILED)(?: SUMMARY)?[:=] ?(?:0|None|null|nil|<nil>|false)(?:$|[,;)]| errors| \w+[:=])`,
  // A measured error, as in training logs.
  raw`\w [Ee]rror: -?\d+\.\d+(?:e-?\d+)?%?(?:$|[,;])`,
);

const CAUSE = anyOf(
  raw`(?:^\s*|[:\]] |\d |- )(?:[Ff]atal |runtime |internal compiler |syntax )?error(?::|\[\w+\]:| [A-Z]{1,8}\d+ ?:)`,
  raw`^\s+\d+:\d+ +error  |^error [A-Z]|##\[error\]|^npm (?:error|ERR!) |^ERROR in |^\[ERROR\] \S+:\[\d+|\[ERROR\] Failed to execute`,
  raw`(?:^[\s│]*|: |\] |Uncaught |" )[\w.$]{0,200}(?:Error|Exception)(?: \[\w+\])?:(?: |$)|^[\w.$]{1,200}(?:Error|Exception)$`,
  raw`Exception in thread "|CMake Error|Error response from daemon|failed to solve|^\* What went wrong|^Error in `,
  raw`(?:^|: )(?:fatal|panic): |Fatal (?:Python )?error|panicked at|ERROR: \w+Sanitizer`,
  raw`^\s*--- FAIL: |^(?:FAIL|ERROR): \w+ \(|^\s*not ok \d|^\s+● |^E   \s*(?:assert|fixture|Failed|[\w.]+(?::|$))`,
  raw`^\S+\.go:\d+:\d+: |^e: \S+\.kts?:|: \*\*\* .*Stop\.$`,
  raw`^E: (?:Unable|Failed|Package)|ERR_PNPM_|^Module not found: |^curl: \(\d|\[emerg\]|' is not recognized as |\.rb:\d+:in .*Error\)$`,
  raw`undefined (?:reference to|symbol)|Undefined symbols|multiple definition of|cannot find -l`,
  raw`Segmentation fault|segfault at|core dumped|Bus error|terminate called|Assertion .* failed\.`,
  raw`(?:^|\d +)Killed(?:$|  |: 9)|Killed (?:process|signal)|OOMKilled(?!": false)|[Oo]ut of memory|oom-kill`,
  raw`: (?:command )?not found$|command not found: |No space left on device|: (?:Permission denied|No such file or directory)$`,
);

/** The line without what stands before every line of its log. */
export const unprefixed = (line: string): string => line.replace(PREFIX, '');

const VARYING = /\b(?:[\da-f]{8}-[\da-f-]{27}|(?:0x)?(?=[a-f]*\d)[\da-f]{6,}\b|\d[\d:.,TZ]*)/g;

/** Repeats differ in their times, ids and counters. */
export const shapeOf = (line: string): string => unprefixed(line).trim().slice(0, 400).replace(VARYING, '#');

/** What a redacted line says about a failure, if anything. */
export function kindOf(whole: string): Kind | undefined {
  const line = unprefixed(whole).trimEnd();
  if (HARMLESS.test(line) || ADVICE.test(line)) return undefined;
  // The first level in a line is its own: a warning may well quote an error.
  const level = LEVEL.exec(line)?.slice(1).find(Boolean) ?? '';
  if (MILD_LEVEL.test(level)) return /BUILD FAILURE/.test(line) ? 'outcome' : undefined;
  if (OUTCOME.test(line)) return 'outcome';
  if (GRAVE_LEVEL.test(level) || CAUSE.test(line)) return 'cause';
  return ERROR_LEVEL.test(level) ? 'logged' : undefined;
}
