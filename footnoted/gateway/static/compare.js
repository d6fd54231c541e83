// Comparing a finished report or table with another of its kind.
import { get } from "./api.js";
import { start } from "./ask.js";
import { fill, h } from "./dom.js";
import { actions, field, fold } from "./forms.js";
import { go } from "./router.js";
import { moment, t } from "./words.js";

const MOST = 100; // runs in one answer
const [SEARCHED, SHOWN] = [200, 70]; // characters of a question
const NOT_RESEARCH = ["table", "audit", "diff", "check"];

const kindOf = ({ mode }) => (NOT_RESEARCH.includes(mode) ? mode : "research");

export function compareWith(report, signal) {
  const place = h("div", h("p.quiet", t("loading")));
  const node = fold(t("compare.title"), t("compare.hint"), place);
  node.classList.add("later");

  async function offer() {
    const kind = report.metadata.table ? "table" : "research";
    const { runs, isCut } = await finishedRuns(report.query, signal);
    const others = runs.filter((run) => kindOf(run) === kind && run.task_id !== report.task_id);
    const none = h("p.quiet", t(`compare.none.${kind}`));
    fill(place, others.length ? choice(report, others, isCut) : none);
  }
  node.addEventListener("toggle", offer, { once: true });
  return node;
}

/** The newest, and those of this question however old. An id stands for its newest run. */
async function finishedRuns(question, signal) {
  const listed = (q) =>
    get(`/tasks?${new URLSearchParams({ status: "COMPLETED", limit: MOST, q })}`, signal);
  const [all, alike] = await Promise.all(["", [...question].slice(0, SEARCHED).join("")].map(listed));
  const runs = new Map();
  for (const run of [...all.tasks, ...alike.tasks])
    if (!runs.has(run.task_id)) runs.set(run.task_id, run);
  return { runs: [...runs.values()], isCut: all.total_count > MOST };
}

function choice(report, others, isCut) {
  const { problem, act } = actions();
  const isSame = ({ query }) => query === report.query;
  const group = (label, runs, name) =>
    runs.length > 0 &&
    h(
      "optgroup",
      { label },
      runs.map((run) => h("option", { value: run.task_id }, `${moment(run.created_at)} · ${name(run)}`)),
    );
  const unlike = others.filter((run) => !isSame(run));
  const chosen = h(
    "select",
    group(t("compare.same"), others.filter(isSame), (run) => run.task_id),
    group(t("compare.other"), unlike, (run) => [...run.query].slice(0, SHOWN).join("")),
  );

  async function compare() {
    const [earlier, later] = [report, others.find((run) => run.task_id === chosen.value)].sort(
      (a, b) => Date.parse(a.created_at) - Date.parse(b.created_at),
    );
    await start(form, { old: earlier.task_id, new: later.task_id }, "/diffs");
    // A diff may be over before its progress is shown. The run's own address then gives its result.
    go(location.pathname.replace(/\/watch$/, ""), { replace: true });
  }

  const form = h(
    "form.stack",
    { onsubmit: act(compare) },
    field(t("compare.run"), chosen, isCut && t("compare.cut", { n: MOST })),
    h(
      "div.send",
      h("p.uses", t("compare.text")),
      h("button.primary", { type: "submit" }, t("compare.go")),
    ),
    problem,
  );
  return form;
}
