// Reads H.264 out of FLV, the plainest of ffmpeg's formats that says where a frame ends.

const FILE_HEADER = 13;
const TAG_HEADER = 11;
const TAG_TRAILER = 4;
const VIDEO_TAG = 9;
const VIDEO_HEADER = 5;
const KEY_FRAME = 1;
const [CONFIGURATION, PICTURE] = [0, 1];
const SEI = 6;

/** A frame's NAL units. Those of a key frame start with the parameter sets. */
export type Frame = Buffer[];

/** From an AVCDecoderConfigurationRecord: the sequence parameter sets, then the picture ones. */
function parameterSets(record: Buffer): Buffer[] {
  const sets: Buffer[] = [];
  let at = 5;
  for (const mask of [0x1f, 0xff]) {
    for (let left = record.readUInt8(at++) & mask; left > 0; left--) {
      const end = at + 2 + record.readUInt16BE(at);
      sets.push(record.subarray(at + 2, end));
      at = end;
    }
  }
  return sets;
}

function units(data: Buffer): Buffer[] {
  const found: Buffer[] = [];
  for (let at = 0, end = 0; at < data.length; at = end) {
    end = at + 4 + data.readUInt32BE(at);
    if ((data.readUInt8(at + 4) & 0x1f) !== SEI) found.push(data.subarray(at + 4, end));
  }
  return found;
}

export class FlvReader {
  #rest: Buffer = Buffer.alloc(0);
  #at = FILE_HEADER;
  #parameterSets: Buffer[] = [];

  /** The frames that this chunk completes. */
  read(chunk: Buffer): Frame[] {
    const data = Buffer.concat([this.#rest, chunk]);
    const frames: Frame[] = [];
    let at = this.#at;
    while (at + TAG_HEADER <= data.length) {
      const end = at + TAG_HEADER + data.readUIntBE(at + 1, 3);
      if (end > data.length) break;
      if (data[at] === VIDEO_TAG) frames.push(...this.#video(data.subarray(at + TAG_HEADER, end)));
      at = end + TAG_TRAILER;
    }
    this.#rest = data.subarray(at);
    this.#at = Math.max(0, at - data.length);
    return frames;
  }

  #video(tag: Buffer): Frame[] {
    const body = tag.subarray(VIDEO_HEADER);
    if (tag[1] === CONFIGURATION && body.length > 0) this.#parameterSets = parameterSets(body);
    if (tag[1] !== PICTURE) return [];
    const isKey = tag.readUInt8(0) >> 4 === KEY_FRAME;
    return [[...(isKey ? this.#parameterSets : []), ...units(body)]];
  }
}

const START_CODE = Buffer.from([0, 0, 0, 1]);

export const annexB = (frame: Frame): Buffer => Buffer.concat(frame.flatMap((unit) => [START_CODE, unit]));
