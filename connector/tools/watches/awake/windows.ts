import type { Holder } from './keep-awake.ts';

/** ES_CONTINUOUS and ES_SYSTEM_REQUIRED: the screen may still turn off. */
const STAY_AWAKE = 0x80_00_00_01;

export function windowsHolder(pid: number): Holder {
  const script = `$ErrorActionPreference = 'Stop'
    $power = Add-Type -PassThru -Name Power -Namespace Homeport -MemberDefinition '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'
    if ($power::SetThreadExecutionState([uint32]${STAY_AWAKE}) -eq 0) { exit 1 }
    Wait-Process -Id ${pid}`;
  // Encoded, because PowerShell's own command line would rewrite the double quotes.
  const encoded = Buffer.from(script, 'utf16le').toString('base64');
  return {
    program: 'powershell',
    args: ['-NoLogo', '-NoProfile', '-NonInteractive', '-EncodedCommand', encoded],
  };
}
