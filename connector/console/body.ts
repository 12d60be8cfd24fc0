import { createHash } from 'node:crypto';
import express, { type Request, type Response } from 'express';
import type * as z from 'zod';
import { size } from '../calls/phrases.ts';
import { Denial } from './denial.ts';

export interface Expected<T> {
  schema: z.ZodType<T>;
  limit: number;
  /** What the device signed. */
  hash?: string;
}

export const tooLarge = (limit: number): Denial =>
  new Denial(413, `The request is larger than the limit of ${size(limit)}.`);

/** Reads no more than the limit. A browser sends JSON to another site only with that site's consent. */
export async function readJson<T>(
  request: Request,
  response: Response,
  { schema, limit, hash }: Expected<T>,
): Promise<T> {
  if (!request.is('application/json')) throw new Denial(415, 'Send a body of type application/json.');
  if (Number(request.headers['content-length']) > limit) throw tooLarge(limit);
  let found = createHash('sha256').digest('base64url');
  const parse = express.json({
    limit,
    inflate: false,
    verify: (_request, _response, bytes) =>
      void (found = createHash('sha256').update(bytes).digest('base64url')),
  });
  const failure = await new Promise<unknown>((resolve) => parse(request, response, resolve));
  if (failure instanceof Error && 'status' in failure && failure.status === 413) throw tooLarge(limit);
  if (failure) throw new Denial(400, 'The body is not valid JSON.');
  if (hash !== undefined && hash !== found) throw new Denial(401, 'The body is not the one that was signed.');
  const outcome = schema.safeParse(request.body);
  if (!outcome.success) throw new Denial(400, 'The request is malformed.');
  return outcome.data;
}
