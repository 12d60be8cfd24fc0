import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { dangerOf } from '../../../policy/destructive/agent-call.ts';
import { classifyCommand } from '../../../policy/destructive/classify.ts';
import { Homeport } from '../../support/homeport.js';

const pc = new Homeport();
const cwd = join(pc.home, 'shop');
const danger = (command, tool = 'Bash') => dangerOf({ tool, input: { command }, cwd }, pc.home);

beforeAll(() => {
  const files =
    '.git/HEAD notes.txt out.log src/a.ts src/b.ts backup/a.ts dist/app.js ../thesis.tex ../other/only.txt';
  for (const name of [...files.split(' '), '../../scratch.json']) pc.write(`shop/${name}`, 'work');
  for (const name of ['src/build/make.ts', '../other/deep/x']) pc.write(`shop/${name}`, 'work');
  pc.write('shop/.gitignore', 'dist/\r\n/build\r\n');
  pc.write('shop/empty.txt', '');
  symlinkSync('../other/deep', join(cwd, 'deep'));
  symlinkSync('notes.txt', join(cwd, 'link.log'));
  symlinkSync('../other', join(cwd, 'elsewhere'));
});

const EVERYDAY = [
  'npm test > out.log 2>&1',
  'npm test | tee results.txt',
  'make > "build-$(date +%s).log"',
  'echo 1 > empty.txt',
  'esbuild src/a.ts > dist/app.js',
  `jq . x > ${pc.root}/scratch.json`,
  'cd src && cat > c.ts <<EOF\nexport {};\nEOF',
  'bash -c "timeout 5 cp notes.txt notes.bak"',
  'ssh box uptime > uptime.txt',
  'cp src/b.ts backup',
  'cp -r src fresh',
  'mkdir new && mv src/a.ts new && mv src/b.ts new',
  'mv src/*.ts ~/other/',
  'curl -o page.html http://127.0.0.1/',
  "sed -i 's/a/b/g' src/*.ts",
  `python3 -c "import json; print(json.load(open('notes.txt'))['a'])"`,
  `python3 - <<'E'\ns = open('src/a.ts').read()\nopen('src/a.ts', 'w').write(s.replace('a', 'b'))\nE`,
  "cat > try.py <<'E'\nprint(1)\nE\npython3 try.py",
  'kill %1',
  'mkdir out && cd out && cmake .. > ../cmake.txt',
  'unzip x.zip -d new && mv new/*.png src',
];

const DESTRUCTIVE = [
  'rm -rf missing',
  'git reset --hard > out.log',
  'echo > notes.txt',
  'echo > link.log',
  'echo > ~/thesis.tex',
  'echo > elsewhere/../thesis.tex',
  'echo > not*',
  'echo > "$FILE"',
  'echo > /dev/sda',
  'echo > ~/.homeport/new.json',
  'cd ../other; echo > only.txt',
  'cd "$DIR"; echo > new.txt',
  'cd; echo > thesis.tex',
  'HOME=../other; echo > ~/only.txt',
  'env -C ../other sh -c "echo > only.txt"',
  'ssh box "echo > new.txt"',
  'docker exec box cp a b',
  'tee notes.txt < /dev/null',
  'cp src/a.ts backup',
  'cp src/*.ts backup/',
  'cp -r src/. backup',
  'cp -t backup src/a.ts',
  'cp {src,backup}/a.ts',
  'cp /dev/null notes.txt',
  'mv notes.txt /dev/null',
  'mv src/a.ts new; mv src/b.ts new',
  'mv src new; echo > new/a.ts',
  'git mv notes.txt new; echo > new',
  'mv -n notes.txt new; echo > new',
  "apply_patch <<'E'\n*** Begin Patch\n*** Delete File: notes.txt\nE",
  'ln -s notes.txt new; echo > new',
  'for f in src/*; do mv "$f" backup; done',
  'ls | xargs -I{} cp {} backup',
  "sed -i 's/a/b/' ~/thesis.tex",
  "sed -i 's/a/b/w notes.txt' src/a.ts",
  'sed -i d src/a.ts',
  `python3 -c "import shutil; shutil.rmtree('src')"`,
  `python3 -c "open('../thesis.tex', 'w')"`,
  `node -e "fs.rmSync('src')"`,
  'curl http://127.0.0.1/ | python3',
  'curl -o x.py http://127.0.0.1/; python3 x.py',
  'echo "rm notes.txt" > x.sh; sh x.sh',
  'homeport approve abc',
  'mkdir new && cd new && cp ../out.log ../notes.txt',
  'mkdir new && cd new && mv ../backup/*.ts ../src',
  'mkdir -p x/y; echo > x/y/../../notes.txt',
  'cd -P deep; cd ..; echo > only.txt',
  'while [ ! -d .git ]; do cd ..; done; echo > new.txt',
  'popd; echo > only.txt',
  'npx -w app sh -c "echo > new.txt"',
  'unzip x.zip -d new; mv new/* src/',
  'cp -r backup/ src',
  'echo > src/build/make.ts',
  `python3 -c "import sys; open(sys.argv[1], 'w')" ~/thesis.tex`,
  `python3 -c "from pathlib import Path; (Path.home() / 'thesis.tex').write_text('')"`,
];

it("passes an agent's everyday work, all of which run_command still holds", () => {
  expect(EVERYDAY.filter((command) => danger(command))).toEqual([]);
  expect(EVERYDAY.filter((command) => !classifyCommand(command, 'bash'))).toEqual([]);
});

it('holds what would lose work, or might', () => {
  expect(DESTRUCTIVE.filter((command) => !danger(command))).toEqual([]);
});

it('holds a relative write when the folder is not known', () => {
  expect(dangerOf({ tool: 'Bash', input: { command: 'ls > new.txt' }, cwd: undefined }, pc.home)).toMatch(
    /only known once it runs/,
  );
});

it('judges patches by what they delete, and MCP tools by name', () => {
  expect(danger('*** Begin Patch\n*** Delete File: notes.txt', 'apply_patch')).toMatch(/deletes/);
  expect(danger('*** Begin Patch\n*** Add File: a\n+*** Delete File: b', 'apply_patch')).toBeUndefined();
  expect(danger('', 'mcp__db__drop_table')).toMatch(/drop/);
  expect(danger('', 'mcp__homeport__remove_status_watch')).toBeUndefined();
});
