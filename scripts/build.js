// Bundles the gateway: one file loads several times faster than a tree of modules.
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { build, transform } from 'esbuild';
import { cardBuilds } from './cards.js';
import { consoleAppBuild } from './console-app.js';
import { thirdPartyNotices } from './notices.js';
import { safeShellBuild } from './safe-shell.js';

// oidc-provider tells its models apart by class name. Keeping names everywhere would slow every closure.
const keepModelNames = {
  name: 'keep-model-names',
  setup(bundler) {
    bundler.onLoad({ filter: /oidc-provider[\\/]lib[\\/].*\.js$/ }, async ({ path }) => ({
      contents: (await transform(readFileSync(path, 'utf8'), { keepNames: true })).code,
    }));
  },
};

const gateway = {
  entryPoints: { homeport: 'connector/main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  plugins: [keepModelNames],
  // Its default entry loads its parts in a way that cannot be bundled.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  minifyWhitespace: true,
  minifySyntax: true,
  // These find a binary beside their own files, or are optional.
  external: ['@photostructure/sqlite', '@vscode/ripgrep', 'sharp', 'koffi', '@crowecawcaw/xa11y', 'x11'],
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
  metafile: true,
  write: false,
};
const desktopHelper = {
  entryPoints: {
    'desktop-helper': 'desktop-helper/main.ts',
    'desktop-watcher': 'desktop-helper/windows/watcher-thread.ts',
  },
};
const watchScanner = { entryPoints: { 'watch-scanner': 'connector/tools/watches/logs/scanner-thread.ts' } };
const chainCheck = { entryPoints: { 'chain-check': 'connector/tools/manage/chain-check-thread.ts' } };
// An agent starts these all day. Node starts a lone CommonJS file sooner than a module.
const agentEntries = {
  entryPoints: {
    'homeport-hook': 'connector/hook/main.ts',
    'homeport-statusline': 'connector/hook/status-line-main.ts',
  },
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  splitting: false,
  minify: true,
  banner: {},
};
const sessionIndex = {
  entryPoints: {
    'session-index': 'connector/tools/agents/index/thread.ts',
    'session-reader': 'connector/tools/agents/index/second-reader-thread.ts',
  },
};
const builds = await Promise.all([
  ...[{}, safeShellBuild, sessionIndex, desktopHelper, watchScanner, chainCheck, agentEntries].map((own) =>
    build({ ...gateway, ...own }),
  ),
  ...cardBuilds(),
  consoleAppBuild(),
]);
const outputFiles = builds.flatMap((built) => built.outputFiles);
const metafile = { outputs: Object.assign({}, ...builds.map((built) => built.metafile.outputs)) };
const files = new Map(outputFiles.map(({ path, contents }) => [path, Buffer.from(contents)]));
files.set(resolve('dist/THIRD-PARTY-NOTICES.txt'), Buffer.from(thirdPartyNotices(metafile)));

// What has not changed is left alone, because a gateway that runs from here loads parts on first use.
for (const [path, contents] of files) {
  mkdirSync(dirname(path), { recursive: true });
  if (!existsSync(path) || !contents.equals(readFileSync(path))) writeFileSync(path, contents);
}
for (const folder of ['dist', 'dist/console']) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = resolve(folder, entry.name);
    if (entry.isFile() && !files.has(path)) rmSync(path);
  }
}
chmodSync('dist/homeport.js', 0o755);
