import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Where the running gateway listens for the owner, kept in the state folder for the owner alone. */
export interface Endpoint {
  address: string;
  /** On Windows any account can open a named pipe, so reading this file is the proof. */
  secret: string;
}

/** A coding agent's account of itself. It runs as the owner, so this names it and proves nothing. */
export interface LocalAgent {
  agent?: 'claude' | 'codex' | undefined;
  session?: string | undefined;
  cwd?: string | undefined;
}

/** While an agent's call waits, the gateway sends a space this often, so that a frozen one is noticed. */
export const BEAT_MS = 4000;

export const endpointFile = (stateFolder: string): string => join(stateFolder, 'control');

export const endpointText = ({ address, secret }: Endpoint): string => `${secret}\n${address}`;

export function readEndpoint(stateFolder: string): Endpoint | undefined {
  try {
    const [secret, address] = readFileSync(endpointFile(stateFolder), 'utf8').split('\n');
    return secret && address ? { address, secret } : undefined;
  } catch {
    return undefined;
  }
}
