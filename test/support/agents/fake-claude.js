// A `claude` for the quick tests, which cannot install the real one. The system tests hold it to that.
// It logs its arguments and each line that it gets, and holds its turn open while HANG is in the message.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Homeport } from '../homeport.js';
import { onPath } from '../system-programs.js';

const SCRIPT = `#!/bin/sh
echo "$PWD $*" >> "$HOME/claude.log"
say() { printf '%s\\n' "$1"; }
for word; do
  case $word in --session-id=*)
    printf '{"parentUuid":null,"type":"user","message":{"role":"user","content":"New"},"uuid":"1","cwd":"%s"}\\n' "$PWD" \\
      > "$HOME/.claude/projects/new/\${word#*=}.jsonl";;
  esac
done
while read -r line; do
  say "$line" >> "$HOME/claude.log"
  case $line in *CRASH*) echo 'error: unknown option' >&2; exit 2;; esac
  say '{"type":"system","subtype":"init"}'
  say "$line"
  say '{"type":"stream_event"}'
  case $line in
    *HANG*) ;;
    *REQUEST*) cat "$HOME/request.json";;
    *) say '{"type":"result","is_error":false}';;
  esac
done
`;

export function installFakeClaude(pc) {
  pc.write('.claude/projects/new/.keep', '');
  return pc.program('claude', SCRIPT);
}

/** A gateway that finds no other agent, with a project ~/shop and a connector. `claude` reads the log. */
export async function startWithFakeClaude(config) {
  const pc = new Homeport({ config });
  pc.env.PATH = pc.bin;
  installFakeClaude(pc);
  for (const name of ['sleep', 'grep', 'cat']) symlinkSync(onPath(name), join(pc.bin, name));
  pc.write('shop/README.md', '');
  await pc.start();
  const log = () => readFileSync(join(pc.home, 'claude.log'), 'utf8').split('\n').filter(Boolean);
  const lines = () => log().flatMap((line) => (line.startsWith('{') ? [JSON.parse(line)] : []));
  const told = () => lines().flatMap(({ message }) => message?.content ?? []);
  return Object.assign(pc, await pc.connect(['pc.agents', 'pc.observe'], 'chat] [x'), {
    claude: { log, lines, told },
  });
}
