import type { VNode } from 'preact';
import { useConnectors } from '../../link/shared-reads.ts';
import { Loaded } from '../../parts/loaded.tsx';
import type { PlaceProps } from '../../shell/place.ts';
import { Screen } from '../../shell/screen.tsx';
import { Connectors } from './connectors.tsx';
import { Devices } from './devices.tsx';
import { Folders } from './folders.tsx';

/** `id` is the connector or device whose sheet is open. */
export function Access({ id }: PlaceProps): VNode {
  return (
    <Screen wide title="Access">
      <Loaded read={useConnectors()}>
        {(connectors) => (
          <div class="columns">
            <div>
              <Connectors connectors={connectors} openId={id} />
            </div>
            <div>
              <Folders />
              <Devices openId={id} />
            </div>
          </div>
        )}
      </Loaded>
    </Screen>
  );
}
