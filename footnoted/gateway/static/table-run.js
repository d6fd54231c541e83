// A table's run. The stream says when a row has changed, and only such rows are fetched.
import { askAgain } from "./again.js";
import { get } from "./api.js";
import { explained, technical } from "./causes.js";
import { compareWith } from "./compare.js";
import { fill, h, notice, section, sleep, tell } from "./dom.js";
import { hasEnded, stateOf } from "./state.js";
import { status } from "./status.js";
import { follow } from "./stream.js";
import { evidencePanel } from "./table-evidence.js";
import { readAs } from "./table-form.js";
import { tableGrid } from "./table-grid.js";
import { TURNS, note, tick, warning } from "./watch.js";
import { t } from "./words.js";

const GATHER_SECONDS = 0.5; // Changes are gathered for this long, and fetched in one call.

export async function tableView(first, signal, onEnd) {
  const id = encodeURIComponent(first.task_id);
  const now = { report: first, step: "", progress: 0, calls: [] };
  const [head, grid, panel] = [status(now, refresh), tableGrid(), evidencePanel(id, signal)];
  const [remarks, warnings] = [h("div"), h("ul.remarks")];
  const [warned, later] = [section(t("warnings"), warnings), h("div")];
  let [seq, isStale, hasTurned] = [undefined, false, false];

  function draw() {
    const counts = grid.counts();
    now.rowsDone = counts.total > 0 && rowsDone(counts);
    if (counts.total) now.progress = (counts.done + counts.failed) / counts.total;
    head.draw();
    grid.showState(stateOf(now.report));
    tell(remarks, remarksOn(now.report));
    warned.hidden = !warnings.children.length;
  }

  async function fetchRows() {
    const table = await get(`/tasks/${id}/table${seq ? `?after=${seq}` : ""}`, signal);
    seq = table.seq;
    panel.renew(grid.update(table));
  }

  async function refresh() {
    const report = await get(`/tasks/${id}`, signal);
    if (!hasEnded(now.report)) now.report = report;
    draw();
  }

  function onEvent(event) {
    note(now, event);
    if (event.type === "WARNING" && !event.payload.passing) warnings.append(warning(event));
    isStale ||= Boolean(event.payload.row || event.payload.step);
    hasTurned ||= TURNS.includes(event.type);
  }

  async function keepUp() {
    let isOver = false;
    follow(id, onEvent, signal).then(() => (isOver = true));
    while (!isOver) {
      await sleep(GATHER_SECONDS);
      signal.throwIfAborted();
      const [rows, report] = hasEnded(first) ? [] : [isStale, hasTurned];
      isStale = hasTurned = false;
      await Promise.all([rows && fetchRows(), report && refresh()]);
      draw();
    }
    if (!hasEnded(first)) await fetchRows().then(refresh);
    if (now.report.result) {
      fill(warnings, await finalWarnings(id, signal));
      fill(later, compareWith(now.report, signal));
    }
    onEnd();
    draw();
  }

  await fetchRows();
  draw();
  keepUp();
  tick(now, draw, refresh, signal);
  const article = h("article.report.research-table", grid.node, panel.node);
  return { content: [h("div.wide", head.node, remarks), article, h("div.wide", warned, later)] };
}

const rowsDone = ({ done, failed, total }) =>
  t(failed ? "table.done_failed" : "table.done", { done, failed, n: total });

async function finalWarnings(id, signal) {
  const { warnings } = await get(`/tasks/${id}/warnings`, signal);
  return warnings.map((each) => h("li", explained(each, "warning.other")));
}

function remarksOn(report) {
  const [{ outcome }, read] = [report.metadata, readAs.get()];
  const isQuoted = report.model_used === "extractive" && outcome !== "no_evidence";
  return [
    outcome &&
      (outcome === "complete"
        ? h("div.again", askAgain(report))
        : notice("doubt", t(`table.${outcome}`), askAgain(report))),
    isQuoted && notice("calm", t("table.quoted")),
    read.id === report.task_id && read.text && notice("calm", t("table.read_as"), technical(read.text)),
  ];
}
