import { names, type Run } from './step.ts';

/** Every other command, including any that is added later, counts as the owner's. */
const ONLY_LOOKS =
  /^(?:|status|doctor|help.*|sessions|approvals|connectors|devices|folders|watches|presence|notifications|config(?: get.*)?|audit(?: verify)?|service (?:status|logs))$/;
/** Commands that give Homeport away when its entry file has another name. */
const TELLING = names('reject pair token connectors');
const STATE_FOLDER = '.homeport';

export const STATE_REASON = "touches Homeport's own settings and records (~/.homeport)";

export function isStatePath(text: string): boolean {
  const lower = text.toLowerCase();
  if (/\.homeport(?![\w-])|\bhomeport\.service|pipe[\\/]homeport/.test(lower)) return true;
  // A pattern such as ~/.home* reaches it too.
  return [...lower.matchAll(/(?:^|[\\/])(\.[a-z]+)[*?[\0]/g)].some(([, start = '']) =>
    STATE_FOLDER.startsWith(start),
  );
}

/** Why a run of Homeport itself needs the owner's yes. */
export function homeportReason({ name, program, args }: Run): string | undefined {
  const renamed = args[0] === 'approve' || (/^(?:main\.[jt]s|\.|)$/.test(name) && TELLING.has(args[0] ?? ''));
  const own =
    /(?:^|:)homeport(?:$|[@#]|\.(?:[cm]?js|ps1|git)|-\d.{0,20}\.tgz$)/.test(name) ||
    /connector[\\/]main\.ts$/.test(program);
  if (!own && !renamed) return undefined;
  const words = args.filter((arg) => !/^(?:--json|--help|-h|--version|-V)$/.test(arg)).join(' ');
  if (ONLY_LOOKS.test(words)) return undefined;
  return `acts as Homeport's owner (homeport ${/^[a-z]{1,20}\b/.exec(words)?.[0] ?? '…'})`;
}
