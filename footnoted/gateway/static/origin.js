// Where a run comes from: the report that it rewrites, or the passage that it asks about.
import { h } from "./dom.js";
import { language, t } from "./words.js";

const link = (key, text) => h("a", { href: `/runs/${encodeURIComponent(key)}` }, text);

/** The link has the run's key, since its id may have been used again. */
export const forkedFrom = ({ forked_from: old }) =>
  old && h("span.forked", t(`forked.${old.step}`), " ", link(old.key, old.task_id));

export function origin(run) {
  const { follows, selection } = run;
  const lead = t(selection ? "follows.passage" : "follows.report");
  const from = forkedFrom(run) || (follows && link(follows, lead));
  if (!from && !selection) return null;
  return h(
    "div.origin",
    { lang: language },
    h("p", from),
    selection && h("blockquote.passage", { dir: "auto", tabindex: 0 }, selection),
  );
}
