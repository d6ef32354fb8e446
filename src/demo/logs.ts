/** The example's logs, as Datadog's search would return them. Only the loads send any. */
import { replayedLogs } from '../connectors/datadog/index.js';
import { HOUR, MINUTE } from '../runtime/durations.js';
import { iso } from '../runtime/iso.js';
import { DAYS, uuid } from './schedule.js';

const LINES = ['Reading the Avro export', 'Copying into the warehouse', 'Load finished'];

const logsOf = (service: string, day: number) =>
  LINES.map((message, minutes) => ({
    id: uuid(`${service} ${day} ${message}`),
    type: 'log',
    attributes: { timestamp: iso(day + 23 * HOUR + minutes * MINUTE), status: 'info', service, message },
  }));

export const exampleLogs = replayedLogs(({ filter: { query, from, to } }) => {
  const [, service] = /^service:(\w+_ingest) /.exec(query) ?? [];
  const data = (service ? DAYS.flatMap((day) => logsOf(service, day)) : [])
    .filter(({ attributes: { timestamp } }) => timestamp >= iso(Number(from)) && timestamp <= iso(Number(to)))
    .reverse();
  return Promise.resolve({ data, meta: { status: 'done' } });
});
