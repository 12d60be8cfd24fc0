// Builds the console's web app into dist/console. Each screen but the first two is loaded when it is opened.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { build } from 'esbuild';

const APP = 'connector/console/app';
const OUT = 'dist/console';

const forBrowsers = {
  outdir: OUT,
  bundle: true,
  // The first Safari that takes a push.
  target: ['safari16.4', 'chrome111', 'firefox121'],
  jsx: 'automatic',
  jsxImportSource: 'preact',
  minify: true,
  metafile: true,
  write: false,
  logLevel: 'warning',
};

/** The tags that load the app. Naming the shared chunks here saves every screen a round trip. */
function tags({ outputs }) {
  const outputOf = (entry) =>
    Object.keys(outputs).find((path) => outputs[path].entryPoint === `${APP}/${entry}`);
  const script = outputOf('main.tsx');
  const shared = Object.keys(outputs).filter((path) => !outputs[path].entryPoint);
  return [
    `<link rel="stylesheet" href="/${basename(outputOf('styles/all.css'))}" />`,
    `<script type="module" src="/${basename(script)}"></script>`,
    ...shared.map((path) => `<link rel="modulepreload" href="/${basename(path)}" />`),
  ].join('');
}

export async function consoleAppBuild() {
  const app = await build({
    ...forBrowsers,
    entryPoints: [`${APP}/main.tsx`, `${APP}/styles/all.css`],
    format: 'esm',
    splitting: true,
    entryNames: '[name]-[hash]',
    chunkNames: '[name]-[hash]',
  });
  const copied = readdirSync(`${APP}/static`).map((name) => {
    const bytes = readFileSync(`${APP}/static/${name}`);
    const contents =
      name === 'index.html' ? String(bytes).replace('<!-- app -->', tags(app.metafile)) : bytes;
    return { path: resolve(OUT, name), contents };
  });
  const files = [...app.outputFiles, ...copied];
  const version = files
    .reduce((hash, { contents }) => hash.update(contents), createHash('sha256'))
    .digest('hex');
  const worker = await build({
    ...forBrowsers,
    entryPoints: { sw: `${APP}/worker/main.ts` },
    define: { BUILD: JSON.stringify({ version, files: files.map(({ path }) => `/${basename(path)}`) }) },
  });
  return {
    outputFiles: [...files, ...worker.outputFiles],
    metafile: { outputs: { ...app.metafile.outputs, ...worker.metafile.outputs } },
  };
}
