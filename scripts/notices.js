// The licences of the libraries inside the bundle, which must travel with their code.
import { existsSync, readdirSync, readFileSync } from 'node:fs';

const LICENCE_FILE = /^(?:licen[cs]e|copying|notice|third[-_ ]?party)(?!.*\.[cm]?[jt]s$)/i;
const RULE = '-'.repeat(80);

function notice(folder) {
  if (!existsSync(`${folder}/package.json`))
    return `${folder.replace(/^.*node_modules\//, '')}, as part of another library listed here`;
  const { name, license, author } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => readFileSync(`${folder}/${entry.name}`, 'utf8').trim());
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const credit = `By ${author?.name ?? author ?? 'its authors'}. The package holds no licence file.`;
  return [`${name} (${license ?? 'see below'})`, texts.join('\n\n') || credit].join('\n\n');
}

/** Some libraries, the MCP SDK among them, are published with others already inside, marked by a comment. */
function inlinedIn(path) {
  const marks = readFileSync(path, 'utf8').matchAll(/^\/\/#region .*(node_modules\/(?:@[^/]+\/)?[^/]+)\//gm);
  return [...marks].map(([, folder]) => folder);
}

/** From esbuild's account of what went into each file. */
export function thirdPartyNotices(metafile) {
  const folders = Object.values(metafile.outputs)
    .flatMap(({ inputs }) => Object.entries(inputs).filter(([, { bytesInOutput }]) => bytesInOutput > 0))
    .flatMap(([path]) => {
      const folder = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0];
      return folder && existsSync(path) ? [folder, ...inlinedIn(path)] : [];
    });
  const notices = new Set([...new Set(folders)].map(notice).sort());
  return `${['The files in this folder include these libraries.', ...notices].join(`\n\n${RULE}\n`)}\n`;
}
