import { join } from 'node:path';

/** Where the status line leaves the plan's limits for `get_agent_usage`. */
export const claudeLimitsFile = (stateFolder: string): string => join(stateFolder, 'claude-limits.json');
