import { label } from '../../machine/wording.ts';

/** A line of a log, fit for a notification. */
export const quoted = (line: string): string => label(line.trim().replaceAll('\t', ' '), 300);
