// JPEG frames through the host, which works wherever a card does.
import type { Still } from '../../../../desktop-helper/video/protocol.ts';
import { element } from '../../../cards/element.ts';
import { type Link, paint } from './link.ts';

const isStill = (value: unknown): value is Still =>
  typeof value === 'object' && value !== null && 'scene' in value;

export const jpegLink: Link = async (attempt) => {
  const canvas = element('canvas');
  let seen = {};
  while (!attempt.signal.aborted) {
    const { text, meta } = await attempt.host.call('live_frame', { ...attempt.pass, ...seen });
    const { still } = meta;
    if (!isStill(still)) return attempt.onRefused(text);
    seen = { picture: still.picture, scene: still.scene.version };
    if (still.jpeg) {
      const image = element('img', { src: `data:image/jpeg;base64,${still.jpeg}` });
      await image.decode();
      paint(canvas, image, image.naturalWidth, image.naturalHeight);
      attempt.onPicture(canvas);
    }
    attempt.onScene(still.scene);
  }
  return undefined;
};
