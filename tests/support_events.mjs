// The roles, arguments and edges of an input, as its trace-event export shows them.
import { output } from "./support.mjs";

const eventsOf = (input) => JSON.parse(output(["-f", "chrome"], { input })).traceEvents;
const mainSpans = (events) => events.filter((event) => event.ph === "X" && event.args.kind);

export const total = (rows) => rows.reduce((sum, row) => sum + row.count, 0);

/** The `args` of the last work of each name. */
export const worksOf = (input) =>
  Object.fromEntries(mainSpans(eventsOf(input)).map((event) => [event.name, event.args]));

/** Each edge as "kind: from > to", with its quality unless that is measured. Sorted. */
export function edgesOf(input) {
  const events = eventsOf(input);
  const names = new Map(mainSpans(events).map((event) => [event.args.work, event.name]));
  return events
    .filter((event) => event.ph === "s")
    .map(({ args: { kind, from, to, quality } }) =>
      `${kind}: ${names.get(from)} > ${names.get(to)}`.concat(quality ? ` (${quality})` : ""),
    )
    .sort();
}
