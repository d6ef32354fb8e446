import type { Direction, Place } from '../../api/explore.js';
import { useAddressState } from '../addresses.js';

/** Everything that the Lineage page shows follows from these. */
export function useLineageAddress() {
  const { get, all, set } = useAddressState();
  const asset = get('asset');
  const expanded = { up: all('up'), down: all('down') };
  const noDiff = { from: undefined, to: undefined };
  return {
    asset,
    column: get('column'),
    asOf: get('asOf'),
    expanded,
    /** The node in the side panel. */
    shown: get('show') ?? asset,
    isPanelOpen: get('panel') !== 'closed',
    tab: get('tab'),
    from: get('from'),
    to: get('to'),
    set,
    focusOn: (place: Place) =>
      set({
        asset: place.asset,
        column: place.column,
        show: undefined,
        ...noDiff,
        ...(place.asset !== asset && { up: undefined, down: undefined }),
      }),
    show: (id: string) => set({ show: id === asset ? undefined : id, panel: undefined, ...noDiff }, { replace: true }),
    expand: (id: string, direction: Direction) => set({ [direction]: [...expanded[direction], id] }),
  };
}
