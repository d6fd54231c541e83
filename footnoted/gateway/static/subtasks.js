// The sub-tasks of a plan under review, as a list that is edited in place. A row has its `name`,
// and the `task` of the plan that it stands for unless it is new.
import { button, fill, h, iconButton, say } from "./dom.js";
import { box, stored } from "./forms.js";
import { t } from "./words.js";

const rowOf = (task) => ({ name: task.name, task });
const isRenamed = ({ name, task }) => name.trim() !== task?.name;
const isBlank = ({ name, task }) => !task && !name.trim();

/** Carries unsaved edits over to a version that was made elsewhere, whose ids are new. */
function rebased(rows, old, tasks) {
  const left = new Set(tasks);
  const carried = rows.flatMap((row) => {
    const task = [...left].find(({ name }) => [row.task?.name, row.name.trim()].includes(name));
    left.delete(task);
    return task || isRenamed(row) ? { name: row.name, task } : [];
  });
  const added = [...left].filter((task) => !old.some(({ name }) => name === task.name));
  return [...carried, ...added.map(rowOf)];
}

export function subtaskEditor(place, onChange) {
  const draft = stored(place, { tasks: [], rows: [] });
  let [{ tasks, rows }, most] = [draft.get(), 0];
  const [list, news] = [h("ol.proposed"), h("p.quiet", { role: "status" })];
  const add = button(t("subtask.add"), addRow);
  const focus = (at, part) => (list.children[at]?.querySelector(part) ?? add).focus();

  function isChanged() {
    const real = rows.filter((row) => !isBlank(row));
    const isMoved = (row, at) => row.task?.id !== tasks[at]?.id;
    return real.length !== tasks.length || real.some(isMoved) || real.some(isRenamed);
  }

  function note() {
    draft.set({ tasks, rows });
    onChange();
  }

  function draw(said = "") {
    fill(list, rows.map(item));
    say(news, said);
    note();
  }

  function addRow() {
    if (rows.length >= most) return say(news, t("cause.too_many_subtasks", { limit: most }));
    rows.push({ name: "" });
    draw();
    focus(rows.length - 1, "textarea");
  }

  function move(from, to, control) {
    if (!rows[to]) return;
    rows.splice(to, 0, ...rows.splice(from, 1));
    draw(t("subtask.moved", { name: rows[to].name, n: to + 1 }));
    focus(to, control);
  }

  function remove(at) {
    const [row] = rows.splice(at, 1);
    draw(isBlank(row) ? "" : t("subtask.removed", row));
    focus(Math.min(at, rows.length - 1), ".remove");
  }

  function item(row, at) {
    const [n, details] = [at + 1, h("div", about(row))];
    function oninput({ target }) {
      row.name = target.value;
      fill(details, about(row));
      note();
    }
    const label = { "aria-label": t("subtask.name", { n }), placeholder: t("subtask.example") };
    const name = box({ rows: 1, required: false, enterkeyhint: "done", oninput, ...label });
    name.value = row.name;
    const mover = (way, sign, to) =>
      iconButton(sign, t(`subtask.${way}`, { n }), () => move(at, to, `.${way}`), way, !rows[to]);
    const tools = [
      mover("up", "↑", at - 1),
      mover("down", "↓", at + 1),
      iconButton("✕", t("subtask.remove", { n }), () => remove(at)),
    ];
    return h("li", name, h("div.icons", tools), details);
  }

  function undo() {
    add.focus(); // the button that undoes is about to go
    reset(tasks);
  }

  function reset(fresh) {
    [tasks, rows] = [fresh, fresh.map(rowOf)];
    draw();
  }

  function show(review) {
    const fresh = review.plan.subtasks;
    most = review.max_subtasks;
    if (!isChanged()) return reset(fresh);
    [tasks, rows] = [fresh, rebased(rows, tasks, fresh)];
    draw();
  }

  /** The list as the gateway takes it. Its errors count the rows, so blank ones go first. */
  function edits() {
    rows = rows.filter((row) => !isBlank(row));
    draw();
    return rows.map((row) => ({ id: row.task?.id, name: isRenamed(row) ? row.name : undefined }));
  }

  return { list, add, news, show, reset, undo, edits, isChanged };
}

function about(row) {
  if (isRenamed(row)) return h("p.quiet", t("subtask.unsaved"));
  const { name, research_objective: aim, search_queries: queries } = row.task;
  const query = (words) => h("li", { dir: "auto" }, words);
  return [
    ![name, ...queries].includes(aim) && h("p", { dir: "auto" }, aim),
    h("ul.queries", { "aria-label": t("queries") }, queries.map(query)),
  ];
}
