/** A time, in milliseconds since 1970, and a percentage. */
export type Sample = readonly [at: number, percent: number];

export interface Gauge {
  /** `CPU`, `Memory`, `Disk`, `GPU 0` and so on. */
  name: string;
  /** Absent when it cannot be read, and then the caption says why. */
  percent?: number | undefined;
  caption: string;
  hasProblem: boolean;
  /** Up to an hour, oldest first. */
  samples: readonly Sample[];
}

export interface TrainingRun {
  /** To ask for the same run again. */
  path: string;
  verdict: string;
  mood: 'good' | 'warn' | 'bad';
  progress: string;
  /** The leading metric, which is usually the loss. `x` counts `unit`s up to now, so it is never positive. */
  curve?:
    | { name: string; latest: string; unit: string; points: readonly { x: number; y: number }[] }
    | undefined;
}

/** What the status card and the console draw. All text in it is redacted. */
export interface PcHistory {
  name: string;
  at: number;
  problems: readonly string[];
  gauges: readonly Gauge[];
  run?: TrainingRun | undefined;
}
