// The columns of the table's form.
import { button, fill, h, iconButton } from "./dom.js";
import { named, select, stored } from "./forms.js";
import { list, t } from "./words.js";

const TYPES = ["text", "number", "integer", "boolean", "date", "list"];
const [MOST, LONGEST_NAME, LONGEST_DESCRIPTION] = [30, 100, 1000];

const draft = stored("table-columns", []);
const blank = () => ({ name: "", type: "text", description: "" });
// Only a table that was started elsewhere has choices. They are kept when it is asked again.
const choicesOf = ({ type, choices = [] }) => (["text", "list"].includes(type) ? choices : []);

export const presetColumns = draft.set;

export function columnEditor() {
  const columns = draft.get().length ? draft.get() : [blank(), blank()];
  const items = h("ol", { oninput: () => draft.set(columns) });
  const add = button(t("column.add"), () => {
    columns.push(blank());
    changed(columns.length - 1);
  });

  function remove(place) {
    columns.splice(place, 1);
    if (!columns.length) columns.push(blank());
    changed(Math.min(place, columns.length - 1));
  }

  function draw() {
    fill(
      items,
      columns.map((column, place) => item(column, place + 1, () => remove(place))),
    );
    add.hidden = columns.length >= MOST;
  }

  function changed(focused) {
    draw();
    items.dispatchEvent(new Event("input", { bubbles: true }));
    items.children[focused].querySelector("input").focus();
  }

  draw();
  const legend = h("legend", t("field.columns"));
  return {
    node: h("fieldset.columns-asked", { "data-field": "columns" }, legend, items, add),
    chosen: () =>
      columns
        .filter(({ name }) => name.trim())
        .map((column) => ({ ...column, choices: choicesOf(column) })),
  };
}

function item(column, n, onRemove) {
  const text = (part, maxlength, example) =>
    h("input", {
      type: "text",
      dir: "auto",
      maxlength,
      value: column[part],
      placeholder: t(example),
      "aria-label": t(`column.${part}`, { n }),
    });
  const name = text("name", LONGEST_NAME, "column.name.example");
  const description = text("description", LONGEST_DESCRIPTION, "column.description.example");
  const type = select(null, named("type", TYPES), column.type);
  type.ariaLabel = t("column.type", { n });
  const choices = h("small.quiet");
  function oninput() {
    Object.assign(column, { name: name.value, type: type.value, description: description.value });
    name.required = Boolean(description.value.trim()); // A column that is left blank is left out.
    name.setCustomValidity("");
    const own = choicesOf(column);
    fill(choices, own.length > 0 && t("column.choices", { choices: list(own) }));
  }
  oninput();
  const remove = iconButton("✕", t("column.remove", { n }), onRemove);
  return h("li", { oninput }, name, type, description, remove, choices);
}
