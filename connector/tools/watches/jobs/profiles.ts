export const PROFILE_NAMES = ['generic', 'training', 'build', 'tests', 'deploy', 'download'] as const;
export type ProfileName = (typeof PROFILE_NAMES)[number];

export interface Profile {
  /** For how long such a job may be silent before that is worth a word. */
  stallMinutes: number;
  /** The closing lines of its usual tools. Failure is tried first. */
  failure: readonly string[];
  success: readonly string[];
  /** Whether an error spoils the job, however much follows it. */
  isStrict?: boolean;
}

const raw = String.raw;
const SOME = raw`\b[1-9]\d{0,8}`;

/** What a script says of itself. */
const SCRIPT = {
  failure: [raw`[Ee]xit(?:ed with)? (?:code|status):? ${SOME}\.?$`],
  success: [
    raw`^[^\w\n]{0,6}(?:[Aa]ll )?(?:[Dd]one|DONE|[Ff]inished|[Cc]ompleted?|[Ss]uccess|SUCCESS)(?:[.!]*$| in \d|[,:] 0 errors)`,
    raw`(?:[Ff]inished|[Cc]ompleted) successfully[.!]?$|[Ee]xit(?:ed with)? (?:code|status):? 0\.?$`,
  ],
};

const BUILD = {
  failure: [
    raw`^g?make: \*\*\* (?!Waiting)|^ninja: build stopped|BUILD FAIL|[Bb]uild (?:FAILED|failed)|Failed to compile`,
    raw`^error: could not compile|^npm (?:error|ERR!) A complete log|^error Command failed|ELIFECYCLE|failed to solve`,
    raw`process didn't exit successfully`,
    raw`Found ${SOME} errors?\b|(?:compiled|finished|completed) with ${SOME} errors?\b`,
  ],
  success: [
    raw`BUILD SUCCE|[Bb]uild (?:succeeded|successful|completed?|finished)\b|[Cc]ompiled successfully|Successfully (?:built|installed)`,
    raw`^ {0,8}Finished .?(?:dev|release)\b|\bbuilt in \d|^\[100%\] Built target|Found 0 errors`,
    raw`^(?:added \d+ packages?|up to date)\b.{0,100} in \d`,
  ],
};

const TESTS = {
  failure: [
    raw`^=.{0,200}${SOME} (?:failed|errors?)\b|^${SOME} (?:failed|errors?)\b|^ {0,8}Tests:? .{0,80}${SOME} failed`,
    raw`^ {0,8}${SOME} failing|^test result: FAILED|^FAILED \(|^[#ℹ] fail ${SOME}|^FAIL$|^Failed! |, ${SOME} failures?\b`,
    raw`${SOME} tests? failed out of|^=* ?no tests ran|^No tests? (?:files )?found`,
    raw`^!{3,80} KeyboardInterrupt|^=* ?\d+ deselected in |^[#ℹ] cancelled ${SOME}`,
  ],
  success: [
    raw`^=* ?${SOME} passed\b|^ {0,8}Tests:? .{0,80}${SOME} passed|^ {0,8}${SOME} passing|^test result: ok|^OK(?: \(|$)`,
    raw`^[#ℹ] fail 0|^PASS$|^Passed! |, 0 failures\b|^100% tests passed|[Aa]ll (?:\d+ )?tests passed`,
  ],
};

const DEPLOY = {
  failure: [
    raw`[Dd]eploy(?:ment)? (?:has )?failed|(?:UPGRADE|INSTALLATION) FAILED|exceeded its progress deadline`,
    raw`ROLLBACK_COMPLETE|\bok=\d.{0,80}(?:failed|unreachable)=${SOME}`,
  ],
  success: [
    raw`[Dd]eploy(?:ment)? (?:is )?(?:complete|succeeded|successful|finished|live)|[Dd]eployed successfully`,
    raw`[Ss]uccessfully (?:deployed|rolled out)|^Apply complete!|^STATUS: deployed|unreachable=0 +failed=0`,
  ],
};

const DOWNLOAD = {
  failure: [
    raw`^curl: \(\d|\bERROR [45]\d\d:|^rsync error|\bGiving up\.$|^wget: unable|[Dd]ownload failed|[Cc]hecksum (?:mismatch|failed)`,
  ],
  success: [
    raw`saved \[\d|[Dd]ownload(?:ed)? (?:complete|finished|successfully)|^total size is \d|^\(OK\):download completed`,
    raw`^100 +\S+ +100 +\S+ +0 |^#{10,300} 100\.0%| URL: ?\S+ \[\d[\d/]*\] -> `,
  ],
};

/** What tools print after their closing line. Any other line means that the job went on. */
export const AFTERWORDS: readonly string[] = [
  raw`[#ℹ] (?:cancelled 0|skipped|todo|duration_ms)|Snapshots:|Time:|Ran all test|Start at |Duration |\d+ pending`,
  raw`ok\s|coverage: |Total Test time|\[INFO\] (?:-{9}|Total time|Finished at)|\d+ actionable task`,
  raw`\d+ Warning\(s\)|0 Error\(s\)|Time Elapsed|g?make(?:\[\d+\])?: Leaving|(?:real|user|sys)\s+\d`,
  raw`\[notice\]|npm notice|\d+ packages? (?:are|is) looking for|run .npm fund|found 0 vulnerabilities`,
  raw`FINISHED --|Total wall clock|Downloaded: \d|REVISION: |TEST SUITE: `,
];

function profile(stallMinutes: number, ...tools: readonly (typeof SCRIPT)[]): Profile {
  const all = [SCRIPT, ...tools];
  return {
    stallMinutes,
    failure: all.flatMap(({ failure }) => failure),
    success: all.flatMap(({ success }) => success),
  };
}

export const PROFILES: Readonly<Record<ProfileName, Profile>> = {
  generic: profile(30, BUILD, TESTS, DEPLOY, DOWNLOAD),
  training: profile(30),
  build: { ...profile(15, BUILD), isStrict: true },
  // That the tests were built says nothing of how they went.
  tests: { ...profile(10, { ...BUILD, success: [] }, TESTS), isStrict: true },
  deploy: profile(15, DEPLOY),
  download: profile(5, DOWNLOAD),
};
