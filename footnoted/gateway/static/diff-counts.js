// How much changed, in a line.
import { t } from "./words.js";

export const SHAPE = ["new_rows", "dropped_rows", "new_columns", "dropped_columns"];
const NEWS = ["changed", "new", "unsupported", "passages", ...SHAPE];
const LOST = ["sources_vanished", "sources_retracted"];
const NO_NEWS = ["unchanged", "not_compared", "sources_changed"];

const line = (names, counts) =>
  names
    .filter((name) => counts[name])
    .map((name) => t(`diff.count.${name}`, { n: counts[name] }))
    .join(" · ");

export const news = (counts) => line([...NEWS, ...LOST], counts);

export const noNews = (counts) => line(NO_NEWS, counts);

/** A diff's numbers, under the names that a check's `counts` has. */
export function countsOf(diff) {
  const counts = { unchanged: diff.unchanged };
  for (const name of ["passages", "not_compared", ...SHAPE]) counts[name] = diff[name].length;
  const kinds = [
    ...diff.changes.map(({ kind }) => kind),
    ...diff.sources.map(({ kind }) => `sources_${kind}`),
  ];
  for (const kind of kinds) counts[kind] = (counts[kind] ?? 0) + 1;
  return counts;
}
