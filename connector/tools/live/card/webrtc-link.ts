// H.264 over WebRTC. One call through the host carries the offer and brings the answer.
import { element } from '../../../cards/element.ts';
import { type Attempt, deadline, type Link, noticeReader } from './link.ts';

const GATHER_MS = 2000;
const CONNECT_MS = 8000;

function canReceive(): boolean {
  if (typeof RTCPeerConnection === 'undefined') return false;
  const codecs = RTCRtpReceiver.getCapabilities('video')?.codecs ?? [];
  return codecs.some(({ mimeType }) => mimeType.toLowerCase() === 'video/h264');
}

/** Without servers, the browser's addresses are of no use to the PC, so none is waited for. */
async function offerOf(connection: RTCPeerConnection, hasServers: boolean): Promise<string | undefined> {
  const gathered = new Promise((resolve) => {
    connection.addEventListener('icecandidate', ({ candidate }) => candidate ?? resolve(undefined));
    setTimeout(resolve, hasServers ? GATHER_MS : 0);
  });
  await connection.setLocalDescription();
  await gathered;
  return connection.localDescription?.sdp;
}

function videoOf(attempt: Attempt, track: MediaStreamTrack): HTMLVideoElement {
  const video = element('video', { playsinline: '', disablepictureinpicture: '' });
  video.muted = true;
  video.srcObject = new MediaStream([track]);
  attempt.signal.addEventListener('abort', () => video.pause());
  return video;
}

export const webrtcLink: Link = async (attempt) => {
  const { invitation, signal } = attempt;
  if (!canReceive()) return attempt.fail('unsupported');
  const iceServers = invitation.stun ? [{ urls: invitation.stun }] : [];
  const connection = new RTCPeerConnection({ iceServers, bundlePolicy: 'max-bundle' });
  signal.addEventListener('abort', () => connection.close());
  const video = videoOf(
    attempt,
    connection.addTransceiver('video', { direction: 'recvonly' }).receiver.track,
  );
  const channel = connection.createDataChannel('notices', { ordered: false });

  const offer = await offerOf(connection, iceServers.length > 0);
  signal.throwIfAborted();
  const { answer } = (await attempt.host.call('live_offer', { ...attempt.pass, offer })).meta;
  if (typeof answer !== 'string') return attempt.fail('unreachable');
  const connected = deadline(attempt, CONNECT_MS, 'unreachable');
  connection.addEventListener('connectionstatechange', () => {
    if (connection.connectionState === 'failed') attempt.fail('unreachable');
  });
  channel.addEventListener('open', () => {
    connected();
    const pictured = deadline(attempt, CONNECT_MS, 'no-picture');
    const read = noticeReader(attempt, (mark) => channel.send(String(mark)));
    channel.addEventListener('message', ({ data }: MessageEvent<string>) => read(data), { signal });
    channel.addEventListener('close', () => attempt.fail('dropped'));
    // It resolves with the first frame, and rejects where a phone's power saving forbids playing.
    video.play().then(
      () => {
        pictured();
        attempt.onPicture(video);
      },
      () => attempt.fail('no-picture'),
    );
  });
  return connection.setRemoteDescription({ type: 'answer', sdp: answer });
};
