// A run's steps on one time axis, from Temporal's history.
import { technical } from "./causes.js";
import { bar, button, h, row, table } from "./dom.js";
import { dollars, duration, known, t } from "./words.js";

const WELL = ["completed", "continued"];
const AT_ONCE = 100; // of the run's own steps, each with those of its child

/** `rows` are those of a finished table, whose names its steps lack. */
export function waterfall(links, rows) {
  const ending = (span) => (span.end ? Date.parse(span.end) : Date.now());
  const begin = Date.parse(links[0].start);
  const whole = Math.max(ending(links.at(-1)) - begin, 1);

  function line(span, depth) {
    const [start, end] = [Date.parse(span.start), Math.min(ending(span), begin + whole)];
    const tokens = span.input_tokens + span.output_tokens;
    const waited = span.waits.reduce((sum, wait) => sum + wait.seconds * 1000, 0);
    const remarks = [
      span.attempts > 1 && t("attempts", { n: span.attempts }),
      span.waits.length > 0 && t("waited", { time: duration(waited) }),
      span.kind !== "timer" && !WELL.includes(span.status) && t(`span.${span.status}`),
    ].filter(Boolean);
    const node = row(
      [
        h("span", { title: span.summary }, label(span, rows)),
        remarks.map((remark) => h("b", remark)),
        span.error && technical(span.error),
        span.waits.map((wait) => technical(wait.cause)),
      ],
      [[bar((start - begin) / whole, (end - begin) / whole)]],
      duration(end - start),
      tokens ? tokens.toLocaleString("en") : "",
      tokens ? (span.cost == null ? "?" : dollars(span.cost)) : "",
    );
    node.classList.add(span.kind, `depth-${Math.min(depth, 2)}`);
    node.classList.toggle("troubled", span.attempts > 1 || Boolean(span.error) || waited > 0);
    return node;
  }

  // Local activities only keep the books, and are shown when something went wrong with one.
  const shown = (span) => span.kind !== "local" || span.attempts > 1 || span.error;
  const lines = (spans, depth) =>
    spans.filter(shown).flatMap((span) => [line(span, depth), ...lines(span.children, depth + 1)]);
  const axis = h("span.axis", h("span", "0"), h("span", duration(whole)));
  const heads = [t("step"), axis, t("figure.time"), t("figure.tokens"), t("figure.cost")];
  const rest = links.flatMap((link) => link.children).filter(shown);
  const [grid, more] = [table(heads, []), button(t("steps.more"), extend)];
  function extend() {
    grid.tBodies[0].append(...lines(rest.splice(0, AT_ONCE), 0));
    more.hidden = !rest.length;
  }
  extend();
  return h("div.waterfall", grid, more);
}

/** A summary is in English. After a colon it has words of the run's own, which are kept. */
function label({ kind, name, summary, workflow_id: id }, rows) {
  const number = kind === "workflow" && id.match(/\/row-(\d+)$/)?.[1];
  if (number) {
    const [step, subject] = [t("table.row", { number }), rows?.[number - 1]?.name];
    return subject ? t("step.of", { step, subject }) : step;
  }
  const step = kind !== "workflow" && known(`activity.${name}`);
  const subject = summary.match(/: (.*)/)?.[1];
  return step && subject ? t("step.of", { step, subject }) : step || summary || name;
}
