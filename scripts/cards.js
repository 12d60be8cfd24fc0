// Builds each `connector/tools/NAME/card/main.ts` into one page that needs no other file.
import { existsSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { build } from 'esbuild';

const entryOf = (name) => `connector/tools/${name}/card/main.ts`;

async function buildCard(name) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entryOf(name)],
    outfile: `card-${name}.js`,
    bundle: true,
    format: 'esm',
    target: 'es2022',
    minify: true,
    metafile: true,
    write: false,
    logLevel: 'warning',
  });
  // esbuild writes `</script` and `</style` so that they cannot end the element.
  const [script, style] = ['.js', '.css'].map(
    (end) => outputFiles.find(({ path }) => path.endsWith(end)).text,
  );
  const page = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1"><title>Homeport</title><style>${style}</style><body><script type="module">${script}</script></html>`;
  return { metafile, outputFiles: [{ path: resolve(`dist/card-${name}.html`), contents: page }] };
}

export const cardBuilds = () =>
  readdirSync('connector/tools')
    .filter((name) => existsSync(entryOf(name)))
    .map(buildCard);
