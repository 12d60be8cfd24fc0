import type { Programs } from '../../system/programs.ts';
import { readGpus } from '../machine/gpus.ts';
import type { Machine } from '../machine/machine.ts';
import type { Disk, Gpu } from '../machine/platform.ts';
import { named, type NamedProcess, type Process } from '../machine/processes.ts';

/** The PC as the checks that start together see it: each thing is read once, however many ask. */
export class Round {
  readonly #machine: Machine;
  readonly #programs: Programs;
  readonly #signal: AbortSignal;
  #processes: Promise<Process[]> | undefined;
  #named: Promise<NamedProcess[]> | undefined;
  #gpus: Promise<Gpu[]> | undefined;
  #disks: Promise<Disk[]> | undefined;

  constructor({ machine, programs }: { machine: Machine; programs: Programs }, signal: AbortSignal) {
    this.#machine = machine;
    this.#programs = programs;
    this.#signal = signal;
  }

  /** Without those that have ended and only wait for their parent to notice. */
  processes(): Promise<Process[]> {
    return (this.#processes ??= this.#machine.processes
      .list(this.#signal)
      .then((all) => all.filter(({ condition }) => condition !== 'zombie')));
  }

  named(): Promise<NamedProcess[]> {
    return (this.#named ??= this.processes().then(named));
  }

  gpus(): Promise<Gpu[]> {
    return (this.#gpus ??= readGpus(this.#programs, this.#signal, this.#machine.platform));
  }

  disks(): Promise<Disk[]> {
    return (this.#disks ??= this.#machine.platform.disks(this.#signal));
  }
}
