// The UDP ports are open on every interface. Left alone, werift answers a stranger, lets one change its role,
// never checks the password of a request, and hands anyone's bytes to DTLS.
import { classes, parseMessage, type RTCIceTransport, StunProtocol } from 'werift';

type Ice = RTCIceTransport['connection'];

function provesViewer(packet: Buffer, ice: Ice): boolean {
  const request = parseMessage(packet, Buffer.from(ice.localPassword));
  return (
    request?.messageClass === classes.REQUEST &&
    request.attributesKeys.includes('MESSAGE-INTEGRITY') &&
    request.getAttributeValue('USERNAME') === `${ice.localUsername}:${ice.remoteUsername}`
  );
}

function guard(port: StunProtocol, ice: Ice): void {
  const viewers = new Set<string>();
  const { onData } = port.transport;
  const isAwaited = (packet: Buffer): boolean =>
    port.transactionsKeys.includes(packet.toString('hex', 8, 20));
  port.transport.onData = (packet, from): void => {
    const sender = from.join(' ');
    if (!viewers.has(sender) && provesViewer(packet, ice)) viewers.add(sender);
    if (viewers.has(sender) || isAwaited(packet)) onData(packet, from);
  };
}

/** From now on each port drops whatever is neither the viewer's nor the answer to a question of its own. */
export function guardPorts(ice: Ice): void {
  const guarded = new Set<StunProtocol>();
  ice.onIceCandidate.subscribe(() => {
    const ports: unknown = Reflect.get(ice, 'protocols');
    for (const port of Array.isArray(ports) ? ports : []) {
      if (!(port instanceof StunProtocol) || guarded.has(port)) continue;
      guarded.add(port);
      guard(port, ice);
    }
  });
}
