import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { gaugePanel, minutesOf } from '../../../../tools/dashboard/card/panels.ts';
import type { Gauge, PcHistory } from '../../../../tools/dashboard/readings.ts';
import { useRead } from '../../link/hooks.ts';
import { Section } from '../../parts/list.tsx';
import { Loaded } from '../../parts/loaded.tsx';

/** The status card's own panel. Until there is enough for a plot, a bar shows the level. */
function panelOf(gauge: Gauge, pc: PcHistory): HTMLElement {
  const panel = gaugePanel(gauge, pc);
  panel.style.setProperty('--level', `${gauge.percent ?? 0}%`);
  panel.classList.toggle('young', gauge.samples.length < 3);
  return panel;
}

function Gauges({ pc }: { pc: PcHistory }): VNode {
  const grid = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => grid.current?.replaceChildren(...pc.gauges.map((gauge) => panelOf(gauge, pc))), [pc]);
  return <div class="gauges" ref={grid} />;
}

export function Health(): VNode {
  const history = useRead('get_pc_history', {}, { on: [], everyMs: 5000 });
  return (
    <Section
      title="Health"
      aside={history.data && <span class="soft">Last {minutesOf(history.data)} min</span>}
    >
      <Loaded read={history}>{(pc) => <Gauges pc={pc} />}</Loaded>
    </Section>
  );
}
