// The parts of the `x11` package that are used here. It comes without types.
declare module 'x11' {
  import type { EventEmitter } from 'node:events';

  /** Returning true marks an error as handled. */
  export type Reply<T> = (error: Error | null | undefined, value: T) => boolean;
  type Box = { x: number; y: number; width: number; height: number };
  export type Geometry = {
    xPos: number;
    yPos: number;
    width: number;
    height: number;
    borderWidth: number;
    depth: number;
  };
  export type XEvent = {
    name?: string;
    wid?: number;
    wid1?: number;
    evtype?: number;
    deviceId?: number;
    sourceId?: number;
    data?: number[];
  };

  export interface Extensions {
    xtest: {
      FakeInput(type: number, detail: number, delay: number, root: number, x: number, y: number): void;
    };
    xinput: {
      xi2: { majorVersion: number; minorVersion: number } | null;
      XIQueryDevice(device: number, reply: Reply<{ deviceId: number; name: string }[]>): void;
      XISelectEvents(window: number, masks: { deviceId: number; mask: number[] }): void;
    };
    xkb: {
      GetState(
        device: number,
        reply: Reply<Record<'baseMods' | 'latchedMods' | 'lockedMods' | 'lockedGroup', number>>,
      ): void;
      LatchLockState(
        device: number,
        affected: number,
        locks: number,
        lockGroup: boolean,
        group: number,
        ...latches: [0, 0, false, 0]
      ): void;
    };
    shape: {
      Rectangles(operation: number, kind: number, window: number, x: number, y: number, rectangles: []): void;
      QueryExtents(window: number, reply: Reply<{ boundingShaped: boolean }>): void;
    };
    res: {
      QueryClientIds(specs: { client: number; mask: number }[], reply: Reply<{ value: number[] }[]>): void;
    };
    damage: {
      Create(damage: number, window: number, level: number): void;
      Subtract(damage: number, repair: 0, parts: 0): void;
    };
    xinerama: { QueryScreens(reply: Reply<Box[]>): void };
    'screen-saver': { QueryInfo(window: number, reply: Reply<{ idle: number }>): void };
    shm: {
      provider: { create(size: number): { fd: number }; destroy(memory: { fd: number }): void } | null;
      AttachFd(segment: number, fd: number, readOnly: boolean, reply: Reply<void>): void;
      Detach(segment: number): void;
      GetImage(
        window: number,
        x: number,
        y: number,
        width: number,
        height: number,
        planes: number,
        format: number,
        segment: number,
        at: 0,
        reply: Reply<unknown>,
      ): void;
    };
  }

  export interface Client extends EventEmitter {
    require<Name extends keyof Extensions>(name: Name, reply: Reply<Extensions[Name]>): void;
    sync(): Promise<void>;
    GrabServer(): void;
    UngrabServer(): void;
    GrabKeyboard(
      window: number,
      ownerEvents: 0,
      time: 0,
      pointerMode: 1,
      keyboardMode: 1,
      reply: Reply<number>,
    ): void;
    flush(): Promise<void>;
    AllocID(): number;
    InternAtom(onlyIfExists: boolean, name: string, reply: Reply<number>): void;
    QueryExtension(name: string, reply: Reply<{ present: number }>): void;
    QueryTree(window: number, reply: Reply<{ parent: number; children: number[] }>): void;
    GetWindowAttributes(
      window: number,
      reply: Reply<{ mapState: number; klass: number; overrideRedirect: number }>,
    ): void;
    GetGeometry(window: number, reply: Reply<Geometry>): void;
    GetProperty(
      remove: 0,
      window: number,
      name: number,
      type: 0,
      from: 0,
      words: number,
      reply: Reply<{ data: Buffer }>,
    ): void;
    GetInputFocus(reply: Reply<{ focus: number }>): void;
    QueryPointer(
      window: number,
      reply: Reply<{ rootX: number; rootY: number; child: number; keyMask: number }>,
    ): void;
    TranslateCoordinates(
      from: number,
      to: number,
      x: number,
      y: number,
      reply: Reply<{ child: number; destX: number; destY: number }>,
    ): void;
    GetImage(
      format: number,
      window: number,
      x: number,
      y: number,
      w: number,
      h: number,
      planes: number,
      reply: Reply<{ data: Buffer }>,
    ): void;
    GetKeyboardMapping(first: number, count: number, reply: Reply<number[][]>): void;
    ChangeKeyboardMapping(first: number, perKey: number, symbols: number[]): void;
    GetPointerMapping(reply: Reply<number[]>): void;
    QueryKeymap(reply: Reply<Buffer>): void;
    CreateWindow(
      id: number,
      parent: number,
      x: number,
      y: number,
      w: number,
      h: number,
      ...inherited: [0, 0, 0, 0, object]
    ): void;
    ChangeWindowAttributes(window: number, values: { eventMask: number }): void;
    MapWindow(window: number): void;
    RaiseWindow(window: number): void;
    DestroyWindow(window: number): void;
    SendClientMessage(
      to: number,
      window: number,
      type: number,
      format: 32,
      data: number[],
      mask: number,
    ): void;
  }

  export interface Display {
    client: Client;
    screen: { root: number; root_depth: number }[];
    min_keycode: number;
    max_keycode: number;
  }

  const x11: {
    createClient(
      options: { display: string; bufferRequests: { flushOnReply: boolean } },
      reply: Reply<Display>,
    ): Client;
  };
  export default x11;
}
