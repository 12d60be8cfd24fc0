/**
 * An agent runs the command when a hook times out. So the hook gives up, and denies, after the longest wait
 * that the settings allow, and the agent is told to wait longer still. No change of a setting can upset that.
 */
export const HOLD_SECONDS = 86_400 + 60;
export const AGENT_WAITS_SECONDS = HOLD_SECONDS + 60;

/** The owner's prompt waits for this. */
export const NOTE_SECONDS = 2;
