import { Router, type Request } from 'express';
import * as z from 'zod';
import { Refusal } from '../../policy/refusal.ts';
import { OWNER, type Caller } from '../calls/caller.ts';
import type { Tool } from '../calls/tool.ts';
import { UNPAIRED, type Device } from '../state/devices.ts';
import { admit } from './admission.ts';
import { readJson, tooLarge } from './body.ts';
import { Denial } from './denial.ts';
import type { ConsoleParts } from './parts.ts';
import { needsPasskey, Passkeys, type Purpose } from './passkeys.ts';
import { PASSKEY_HEADER, ROUTES, type CallReply } from './protocol.ts';
import type { Signatures, Signed } from './signatures.ts';

const argumentsSchema = z.record(z.string(), z.unknown());
const challengeSchema = z.object({ tool: z.string().max(64), bodyHash: z.string().max(64), bytes: z.int() });
const WRONG_PASSKEY = 'The passkey check failed, is too old, or was for another request. Nothing was done.';

/** A phone loses its connection whenever it is locked, which must not cut an action short. */
function endingOf(tool: Tool | undefined, revoked: AbortSignal, left: AbortSignal): AbortSignal | undefined {
  // A device that revokes itself must still hear that it worked.
  if (tool?.effect === 'stops') return undefined;
  return tool?.effect === 'reads' ? left : revoked;
}

/** Turns a signed request into a call by the owner. All else that the console does is in the tools. */
export function callRoutes(parts: ConsoleParts, signatures: Signatures): Router {
  const { pipeline, devices, settings, consoleAddress, ledger } = parts;
  const passkeys = new Passkeys(devices);
  const toolNamed = (name: string): Tool | undefined => pipeline.tools.find((tool) => tool.name === name);
  const limitFor = (tool: Tool | undefined): number =>
    settings.current.limits[tool && needsPasskey(tool) ? 'consoleRequestBytes' : 'otherRequestBytes'];
  const signed = (request: Request): Signed & { origin: string } => {
    const origin = admit(request, parts);
    return {
      origin,
      ...signatures.check(request.headers.authorization, request.method, request.originalUrl, origin),
    };
  };

  async function requirePasskey(request: Request, purpose: Purpose, origin: string): Promise<void> {
    const answer = request.get(PASSKEY_HEADER);
    if (answer === undefined)
      throw new Denial(403, 'This needs your passkey.', {
        error: 'passkey',
        options: passkeys.challenge(purpose),
      });
    if (await passkeys.accepts(answer, purpose, origin)) return;
    const { device, tool: action } = purpose;
    await ledger.append({
      kind: 'owner',
      caller: device.id,
      callerName: device.name,
      action,
      outcome: 'refused',
      detail: WRONG_PASSKEY,
    });
    throw new Denial(403, WRONG_PASSKEY);
  }

  const asOwner = ({ id, name, atThisPc }: Device, request: Request, origin: string): Caller => ({
    ...OWNER,
    device: { id, name, atThisPc: atThisPc || consoleAddress.isFromThisPc(request, origin) },
  });

  return Router()
    .post(ROUTES.challenge, async (request, response) => {
      const { device, bodyHash: hash } = signed(request);
      const limit = settings.current.limits.otherRequestBytes;
      const call = await readJson(request, response, { schema: challengeSchema, limit, hash });
      const tool = toolNamed(call.tool);
      // Said now, because a browser that is refused in the middle of sending reports only a lost connection.
      if (call.bytes > limitFor(tool)) throw tooLarge(limitFor(tool));
      response.json(tool && needsPasskey(tool) ? { options: passkeys.challenge({ device, ...call }) } : {});
    })
    .post(`${ROUTES.call}:name`, async (request, response) => {
      const { device, bodyHash, origin } = signed(request);
      const { name } = request.params;
      const tool = toolNamed(name);
      const revoked = devices.signal(device.id);
      const left = new AbortController();
      const leave = (): void => left.abort(revoked.reason ?? new Refusal('The device went away.'));
      revoked.addEventListener('abort', leave, { signal: left.signal });
      response.once('close', leave);

      if (tool && needsPasskey(tool)) await requirePasskey(request, { device, tool: name, bodyHash }, origin);
      const limit = limitFor(tool);
      const args = await readJson(request, response, { schema: argumentsSchema, limit, hash: bodyHash });
      if (revoked.aborted) throw new Denial(401, UNPAIRED, { error: 'unpaired' });
      const ending = endingOf(tool, revoked, left.signal);
      const { text, isError, data } = await pipeline.call(
        asOwner(device, request, origin),
        name,
        args,
        ending,
      );
      response.json({ text, isError, data } satisfies CallReply);
    });
}
