// H.264 over a WebSocket, decoded by WebCodecs.
import { element } from '../../../cards/element.ts';
import { type Attempt, deadline, type Link, noticeReader, paint } from './link.ts';

const BASELINE = 'avc1.42c01f';
const SEQUENCE_PARAMETERS = 7;
const CONNECT_MS = 8000;
/** A browser may report the violation of its policy after the socket's failure. */
const VERDICT_MS = 50;

async function canDecode(): Promise<boolean> {
  if (typeof VideoDecoder === 'undefined') return false;
  return (await VideoDecoder.isConfigSupported({ codec: BASELINE })).supported === true;
}

function decoderFor(attempt: Attempt): VideoDecoder {
  const canvas = element('canvas');
  const pictured = deadline(attempt, 2 * CONNECT_MS, 'no-picture');
  const decoder = new VideoDecoder({
    output(frame): void {
      paint(canvas, frame, frame.displayWidth, frame.displayHeight);
      frame.close();
      pictured();
      attempt.onPicture(canvas);
    },
    error: (): void => attempt.fail('no-picture'),
  });
  attempt.signal.addEventListener('abort', () => decoder.state !== 'closed' && decoder.close());
  return decoder;
}

function decode(decoder: VideoDecoder, data: Uint8Array): void {
  // After its start code, a key frame has the parameters that name its profile and level.
  const isKey = ((data[4] ?? 0) & 0x1f) === SEQUENCE_PARAMETERS;
  if (isKey) {
    const profile = Array.from(data.subarray(5, 8), (byte) => byte.toString(16).padStart(2, '0'));
    decoder.configure({ codec: `avc1.${profile.join('')}`, optimizeForLatency: true });
  }
  if (decoder.state !== 'configured') return;
  const timestamp = Math.round(performance.now() * 1000);
  decoder.decode(new EncodedVideoChunk({ type: isKey ? 'key' : 'delta', timestamp, data }));
}

export const socketLink: Link = async (attempt) => {
  const { invitation, signal } = attempt;
  if (!(await canDecode())) return attempt.fail('unsupported');
  signal.throwIfAborted();
  const onViolation = ({ effectiveDirective }: SecurityPolicyViolationEvent): void => {
    if (effectiveDirective === 'connect-src') attempt.fail('blocked');
  };
  document.addEventListener('securitypolicyviolation', onViolation, { signal });
  const socket = new WebSocket(invitation.socketUrl);
  socket.binaryType = 'arraybuffer';
  signal.addEventListener('abort', () => socket.close());
  const connected = deadline(attempt, CONNECT_MS, 'unreachable');
  const decoder = decoderFor(attempt);

  // A frame is confirmed once the decoder has taken it, so a slow phone is sent fewer.
  let unconfirmed: number | undefined;
  const confirm = (mark = unconfirmed): void => {
    unconfirmed = decoder.decodeQueueSize > 0 ? mark : undefined;
    if (mark !== undefined && unconfirmed === undefined && !signal.aborted) socket.send(String(mark));
  };
  decoder.addEventListener('dequeue', () => confirm());
  socket.addEventListener('close', () => deadline(attempt, VERDICT_MS, 'unreachable'));
  socket.addEventListener('open', () => {
    connected();
    socket.send(JSON.stringify(attempt.pass));
    const read = noticeReader(attempt, confirm);
    const onMessage = ({ data }: MessageEvent<string | ArrayBuffer>): void =>
      typeof data === 'string' ? read(data) : decode(decoder, new Uint8Array(data));
    socket.addEventListener('message', onMessage, { signal });
    socket.addEventListener('close', () => attempt.fail('dropped'));
  });
  return undefined;
};
