import { svg } from '../../../cards/element.ts';

export interface Point {
  x: number;
  y: number;
}

type Range = readonly [low: number, high: number];

const share = (value: number, [low, high]: Range): number => ((value - low) / (high - low || 1)) * 100;

/** A line over a shaded area, stretched to its box. Each stretch is drawn apart, so that a gap stays a gap. */
export function plot(
  stretches: readonly (readonly Point[])[],
  x: Range,
  y: Range,
  about: string,
): SVGElement {
  const shapes = stretches.flatMap((points) => {
    const xs = points.map((point) => share(point.x, x).toFixed(2));
    const line = points
      .map((point, index) => `${xs[index]} ${(100 - share(point.y, y)).toFixed(2)}`)
      .join('L');
    return [
      svg('path', { class: 'area', d: `M${xs[0]} 100L${line}L${xs.at(-1)} 100Z` }),
      // The closing step of no length makes a lone sample show, as a dot.
      svg('path', { class: 'line', d: `M${line}h0` }),
    ];
  });
  const box = { class: 'plot', viewBox: '0 0 100 100', preserveAspectRatio: 'none' };
  return svg('svg', { ...box, role: 'img', 'aria-label': about }, ...shapes);
}
