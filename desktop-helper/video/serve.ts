// The helper's file in its video role: a process for each viewing, with its own link to the display,
// so that no frame, packet or fault can hold up the helper that watches for the owner's hand.
import { type BackEnd, DesktopError } from '../back-end.ts';
import { Control } from '../control.ts';
import { answerParent } from '../processes.ts';
import type { Request, Result, VideoMethod } from '../protocol.ts';
import { Broadcast } from './broadcast.ts';
import type { VideoOptions } from './protocol.ts';
import { Stage } from './stage.ts';

type VideoRequest = Request<VideoMethod | 'ping' | 'stop'>;

async function prepare(backEnd: BackEnd, options: VideoOptions): Promise<Broadcast> {
  // Never started, so it draws no border, and only looks.
  const stage = new Stage(new Control(backEnd, options.protectedWindows, () => {}));
  await Promise.all([stage.listen(), stage.control.followWindows()]);
  return new Broadcast(stage, options);
}

async function work(broadcast: Broadcast, { method, params }: VideoRequest): Promise<Result<VideoMethod>> {
  if (method === 'still') return broadcast.stills.next(params);
  if (method === 'answer') return { answer: await broadcast.answer(params.offer, params.servers) };
  if (method === 'vouch') broadcast.stage.control.lookout.vouch(params.calmMs);
  if (method === 'acted') await broadcast.stage.acted(params);
  if (method === 'openSocket') broadcast.openSocket(params.id);
  if (method === 'closeSocket') broadcast.closeSocket(params.id);
  if (method === 'heardOnSocket') broadcast.heardOnSocket(params.id, params.mark);
  if (method === 'farewell') broadcast.close(params.over);
  return {};
}

export function serveVideo(open: () => Promise<BackEnd>): void {
  const backEnd = open();
  let prepared: Promise<Broadcast> | undefined;
  // The failure is the answer to the first request.
  backEnd.catch(() => {});

  async function stop(): Promise<void> {
    (await prepared?.catch(() => undefined))?.close();
  }

  async function answer(request: VideoRequest): Promise<Result<VideoMethod>> {
    if (request.method === 'ping') return {};
    if (request.method === 'stop') return stop().then(() => ({}));
    if (request.method === 'prepare') prepared = backEnd.then((system) => prepare(system, request.params));
    if (!prepared) throw new DesktopError('ended', 'The video has not been prepared.');
    return work(await prepared, request);
  }

  answerParent(answer, stop);
}
