// The rows of the table's form: typed, in a list that is uploaded, or one for each document.
import { lines } from "./brief.js";
import { h } from "./dom.js";
import { Files } from "./files.js";
import { field, stored } from "./forms.js";
import { t } from "./words.js";

const MOST = 1000;
const FIELDS = ["rows_from", "rows", "max_rows", "name_column"];

const [listFile, documents] = [new Files("table-list"), new Files("table-documents")];
// An earlier table's rows, which may have details and sources that no field shows.
const earlier = stored("table-rows", { rows: [] });

/** Returns the values of the fields. */
export function presetRows(rows, heading) {
  const areNames = rows.every((row) => !row.details && !row.source);
  const areUploads = rows.every((row) => !row.details && row.source?.startsWith("upload:"));
  const from = areNames ? "typed" : areUploads ? "documents" : "earlier";
  listFile.preset([]);
  documents.preset(from === "documents" ? rows.map((row) => row.source) : []);
  earlier.set(from === "earlier" ? { rows, row_heading: heading || undefined } : { rows: [] });
  return { rows_from: from, rows: from === "typed" ? rows.map((row) => row.name) : [] };
}

export async function rowChooser(setup, signal) {
  const panes = await panesFor(setup, signal);
  const choice = (value) =>
    h(
      "label",
      h("input", { type: "radio", name: "rows_from", value, checked: value === "typed" }),
      h("b", t(`rows.${value}`)),
      h("small", t(`rows.${value}.text`, { n: earlier.get().rows.length })),
    );
  const node = h(
    "fieldset.rows-asked",
    { "data-field": "rows" },
    h("legend", t("field.rows")),
    h("div.presets", Object.keys(panes).map(choice)),
    Object.values(panes),
  );

  function draw(data) {
    for (const [name, pane] of Object.entries(panes)) pane.hidden = name !== data.get("rows_from");
    const most = node.querySelector("[name=max_rows]");
    most.parentElement.hidden = Boolean(data.get("rows").trim());
    most.disabled = most.parentElement.hidden || panes.typed.hidden;
  }

  function drop(dropped) {
    const isList = panes.list.hidden ? /\.(csv|tsv|txt)$/i.test(dropped[0]?.name) : true;
    const asList = dropped.length === 1 && isList && panes.documents.hidden;
    node.querySelector(`[value=${asList ? "list" : "documents"}]`).click();
    (asList ? listFile : documents).drop(dropped);
  }

  return { node, draw, drop, take };
}

async function panesFor(setup, signal) {
  const [list, files] = await Promise.all([
    listFile.chooser(setup, signal, t("rows.list.label"), 1),
    documents.chooser(setup, signal, t("rows.documents.label"), MOST),
  ]);
  const names = { name: "rows", rows: 4, dir: "auto", "aria-label": t("rows.typed.label") };
  const most = { name: "max_rows", type: "number", min: 1, max: MOST, placeholder: 25 };
  const column = h("input", { name: "name_column", type: "text", dir: "auto" });
  const { rows } = earlier.get();
  return {
    typed: h(
      "div.stack",
      h("textarea", { ...names, placeholder: t("rows.typed.example") }),
      field(t("field.max_rows"), h("input", most)),
    ),
    list: h("div.stack", list, field(t("field.name_column"), column, t("rows.name_column.hint"))),
    documents: h("div", files),
    ...(rows.length && {
      earlier: h("p.quiet.earlier", { dir: "auto" }, rows.map((row) => row.name).join(" · ")),
    }),
  };
}

/** Returns the request's fields for the rows, and takes the form's own out of its data. */
function take(data) {
  const [from, typed, most, column] = FIELDS.map((name) => data.get(name) ?? "");
  for (const name of FIELDS) data.delete(name);
  if (from === "earlier") return earlier.get();
  if (from === "documents") return { rows: uploaded(documents) };
  if (from === "list") return { rows: uploaded(listFile)[0], name_column: column.trim() || undefined };
  // Cells that are pasted from a spreadsheet have tabs, and are read as a sheet is.
  if (/\S\t+\S/.test(typed)) return { rows: `${typed}\n` };
  return { rows: lines(typed), max_rows: Number(most) || undefined };
}

function uploaded(files) {
  try {
    if (files.isEmpty) throw new Error(t("rows.no_file"));
    return files.sources();
  } catch (error) {
    throw Object.assign(error, { values: { field: "rows" } });
  }
}
