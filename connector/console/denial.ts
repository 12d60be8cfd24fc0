import type { Failure } from './protocol.ts';

/** A request that ends before it becomes a call. */
export class Denial extends Error {
  readonly status: number;
  readonly failure: Failure;

  constructor(status: number, message: string, more: Partial<Failure> = {}) {
    super(message);
    this.status = status;
    this.failure = { error: 'refused', message, ...more };
  }
}
