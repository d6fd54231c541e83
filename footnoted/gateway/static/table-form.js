// The form that starts a research table.
import { get } from "./api.js";
import { addressFields, noWorker, ownSources, requestOf } from "./ask.js";
import { sharedOptions, sourceName, start } from "./ask.js";
import { instructionsField } from "./brief.js";
import { errorText } from "./causes.js";
import { fill, h, say } from "./dom.js";
import { Files, dropZone } from "./files.js";
import { actions, field, fold, keep, stored } from "./forms.js";
import { columnEditor, presetColumns } from "./table-columns.js";
import { presetRows, rowChooser } from "./table-rows.js";
import { list, t } from "./words.js";

// These refusals do not begin with the name of the field that can mend them.
const FIELD_OF = { no_price: "max_cost", which_column: "name_column" };

export const tableFiles = new Files("table-files");
/** How the gateway read the last list of rows. It says so only when the table is started. */
export const readAs = stored("table-read-as", {});

export async function tableFormView(signal) {
  const [setup, profile] = await Promise.all([get("/setup", signal), get("/profile", signal)]);
  const [rows, files] = await Promise.all([
    rowChooser(setup, signal),
    tableFiles.chooser(setup, signal, t("field.files"), setup.max_sources),
  ]);
  const [columns, uses, { problem, act }] = [columnEditor(), h("p.uses"), actions()];
  const topic = { name: "topic", required: true, autofocus: true, dir: "auto" };
  const form = h(
    "form.ask.tabulate",
    { onsubmit: act(() => submit().catch((error) => pointAt(form, error))) },
    h("header", h("h1", t("table.title")), h("a", { href: "/" }, t("table.report_instead"))),
    field(t("field.topic"), h("input", { ...topic, placeholder: t("table.example") })),
    rows.node,
    columns.node,
    folds(setup, profile, files),
    h("div.send", uses, h("button.primary", { type: "submit" }, t("table.go"))),
    problem,
  );

  async function submit() {
    forgetFaults(form);
    const data = new FormData(form);
    const asked = { ...rows.take(data), columns: columns.chosen() };
    const request = { ...requestOf(setup, data, tableFiles), ...asked };
    const { task_id: id, rows_read_as: text } = await start(form, request, "/tables");
    readAs.set({ id, text });
  }

  function update() {
    const data = new FormData(form);
    rows.draw(data);
    say(uses, whatIsUsed(setup, data));
  }

  keep(form, "table").addEventListener("input", () => {
    update();
    forgetFaults(form);
    fill(problem);
  });
  form.addEventListener("reset", () => {
    tableFiles.preset([]);
    presetTable({ columns: [] });
  });
  update();
  const onDrop = (dropped) => (files.matches(":focus-within") ? tableFiles : rows).drop(dropped);
  const content = h("div.column", form, noWorker(setup), dropZone(onDrop, signal));
  return { title: t("table.title"), content };
}

/** Gives the form a request's rows and columns, and returns the values of its other fields. */
export function presetTable({ query, columns, rows = [], row_heading: heading, ...options }) {
  presetColumns(columns);
  return { ...options, topic: query, ...presetRows(rows, heading) };
}

function folds(setup, profile, files) {
  const given = h("div.grid", h("div.whole", files), addressFields());
  const sources = fold(t("ask.sources"), t("ask.sources.hint"), given);
  sources.open = !tableFiles.isEmpty;
  const instructions = instructionsField(t("table.instructions"), "", t("table.instructions.hint"));
  instructions.querySelector("textarea").placeholder = "";
  const options = h("div.grid", instructions, sharedOptions(setup, profile, t("table.language")));
  return [sources, fold(t("ask.options"), t("table.options.hint"), options)];
}

function whatIsUsed(setup, data) {
  const model = data.get("model") || setup.model;
  const sources = list((ownSources(setup, data) ?? setup.search).map(sourceName));
  const where =
    data.get("rows_from") === "documents"
      ? t("table.reads")
      : t(sources ? "table.searches" : "ask.nowhere", { sources });
  return t(model ? "table.uses" : "table.keyless", { where, model });
}

/** Shows an error under the field that it is about. Any other is thrown on. */
function pointAt(form, error) {
  const names = [FIELD_OF[error.code], error.values?.field, error.message.match(/^(\w+): /)?.[1]];
  const places = names
    .filter(Boolean)
    .flatMap((name) => [...form.querySelectorAll(`[data-field="${name}"], [name="${name}"]`)]);
  const place = places.find((each) => !each.closest("[hidden]"));
  if (!place) throw error;
  place.closest("details")?.setAttribute("open", "");
  const note = h("div.problem", { id: "fault", role: "alert" }, errorText(error));
  (place.closest(".field, fieldset") ?? place).append(note);
  const inside = [...place.querySelectorAll(":is(input[type=text], textarea, .files button)")];
  const controls = inside.filter((each) => !each.closest("[hidden]"));
  const named = controls.findLast((each) => each.value.trim() === error.values?.name);
  const control = named ?? controls[0] ?? place;
  if (!control.matches("button")) control.setAttribute("aria-invalid", "true");
  control.setAttribute("aria-describedby", note.id);
  control.focus();
  note.scrollIntoView({ block: "nearest" });
}

function forgetFaults(form) {
  form.querySelector("#fault")?.remove();
  const control = form.querySelector("[aria-describedby=fault]");
  for (const name of ["aria-invalid", "aria-describedby"]) control?.removeAttribute(name);
}
