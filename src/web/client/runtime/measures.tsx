/** What every table of runs shows, and the first charts. */
export const MAIN_METRICS = ['duration', 'bytesScanned', 'rows'] as const;

export const NotMeasured = () => (
  <span className="faint" title="Not measured">
    –
  </span>
);
