// A `claude` for the quick tests, which cannot install the real one. The system tests hold it to that.
// It logs its arguments and each line that it gets, and holds its turn open while HANG is in the message.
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
