// What every viewfinder shares: signs that the screen has changed, and the scene.
import type { Control } from '../control.ts';
import type { Point, Rect } from '../protocol.ts';
import { contains } from '../rectangles.ts';
import { Bell } from './bell.ts';
import type { Scene, Spot, VideoMethods } from './protocol.ts';

const CLICKS_KEPT = 5;

export class Stage {
  readonly control: Control;
  /** Rings when the screen, the scene or a viewer's readiness may have changed. */
  readonly bell = new Bell();
  /** These count up, so that each viewfinder can tell what it has not yet seen. */
  repaints = 0;
  actions = 0;
  scene: Scene = { version: 0, monitor: '', shape: 16 / 9, pointer: undefined, caption: '', clicks: [] };
  #rearm: (() => void) | undefined;
  #area: Rect | undefined;
  #clicks = 0;

  constructor(control: Control) {
    this.control = control;
  }

  /** False where the screen must be polled. */
  get hearsRepaints(): boolean {
    return this.#rearm !== undefined;
  }

  async listen(): Promise<void> {
    const onRepaint = (): void => {
      this.repaints++;
      this.bell.ring();
    };
    this.#rearm = await this.control.use(async (system) => system.watchRepaints?.(onRepaint));
  }

  /** Comes before a capture, so that whatever the capture misses counts as a repaint. */
  rearm(): void {
    this.#rearm?.();
  }

  /** Notes which part of the desktop the picture shows. */
  async show(area: Rect): Promise<void> {
    const { monitors } = this.control;
    const index = monitors.findIndex(({ bounds }) => bounds.x === area.x && bounds.y === area.y);
    const monitor = monitors.length > 1 ? `Monitor ${index + 1} of ${monitors.length}` : '';
    const pointer = await this.#pointer();
    this.#area = area;
    this.#change({ monitor, shape: area.width / area.height, pointer: this.#spot(pointer) });
  }

  async acted({ caption, click }: VideoMethods['acted']['params']): Promise<void> {
    const pointer = await this.#pointer();
    const spot = click && this.#spot(click === 'pointer' ? pointer : click);
    const clicks = [...this.scene.clicks, ...(spot ? [{ ...spot, id: ++this.#clicks }] : [])];
    this.actions++;
    this.#change({ caption, pointer: this.#spot(pointer), clicks: clicks.slice(-CLICKS_KEPT) });
    this.bell.ring();
  }

  #pointer(): Promise<Point> {
    return this.control.use((system) => system.pointer());
  }

  #spot(point: Point): Spot | undefined {
    const area = this.#area;
    if (!area || !contains(area, point)) return undefined;
    return { x: (point.x - area.x) / area.width, y: (point.y - area.y) / area.height };
  }

  #change(changes: Partial<Scene>): void {
    const scene = { ...this.scene, ...changes };
    if (JSON.stringify(scene) === JSON.stringify(this.scene)) return;
    this.scene = { ...scene, version: scene.version + 1 };
    this.bell.ring();
  }
}
