import { Refusal } from '../../../policy/refusal.ts';
import { invite } from '../console.ts';
import type { Guide } from './guide.ts';

/** `wanted` is the flag. Chats work without a phone, so only a pairing that it asked for can fail setup. */
export async function offerConsole(guide: Guide, wanted: boolean | undefined): Promise<void> {
  if (!(
    wanted ?? (await guide.ask?.confirm('Pair a phone, to approve requests and get notifications on it?'))
  ))
    return;
  try {
    const { picture, text } = await invite(false);
    if (picture) guide.draw(picture);
    guide.done(text);
  } catch (error) {
    if (wanted || !(error instanceof Refusal)) throw error;
    guide.warn(error.message);
  }
}
