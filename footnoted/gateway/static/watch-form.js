// Making a watch: from a question, or from a finished report.
import { Refused, call, send } from "./api.js";
import { fill, h } from "./dom.js";
import { actions, box, field, fold, keep, named, select } from "./forms.js";
import { presetChoice } from "./presets.js";
import { go } from "./router.js";
import { watchPath } from "./watch-parts.js";
import { t } from "./words.js";

// The fields of the refusals that do not name theirs.
const FIELDS = {
  interval_out_of_range: "every",
  not_an_interval: "every",
  no_price: "max_cost",
  webhook_address: "webhook",
  webhook_password: "webhook",
  webhook_private: "webhook",
};

export function newWatch(setup, presets, depth) {
  const plain = { inputmode: "url", autocapitalize: "off", spellcheck: "false" };
  const address = { name: "webhook", placeholder: "https://example.org/hook", ...plain };
  const limit = (name, attributes) =>
    slot(field(t(`watches.${name}`), h("input", { name, type: "number", ...attributes })));
  const fields = [
    slot(field(t("field.query"), box({ name: "query", placeholder: t("watches.example") }))),
    h("div", presetChoice(presets, depth)),
    h(
      "div.thirds",
      howOften(),
      setup.model && limit("max_cost", { min: 0.001, step: "any" }),
      setup.model && limit("max_tokens", { min: 1 }),
    ),
    slot(field(t("watches.webhook"), h("input", address), t("watches.webhook.hint"))),
  ];
  return watchForm("watch", fields, t("watches.add.go"), (typed) => {
    if (!typed.query) throw new Refused(400, "", "missing", { field: "query" });
    const { max_cost: cost, max_tokens: tokens } = typed;
    return { ...typed, max_cost: cost && Number(cost), max_tokens: tokens && Number(tokens) };
  });
}

export function keepUpToDate({ task_id: id }) {
  const already = h("p.already", { role: "status" });
  const fields = [already, h("div.thirds", howOften())];
  const form = watchForm(`watch:${id}`, fields, t("keep.go"), () => ({ from_run: id }));
  const node = fold(t("keep.title"), t("keep.hint"), form);
  node.classList.add("later");

  async function tellOfWatch() {
    const { watches } = await (await call("/watches")).json();
    const its = watches.find(({ report }) => report === id);
    fill(already, its && h("a", { href: watchPath(its.id) }, t("keep.already")));
  }
  // If this fails, so will the form, which then says why.
  node.addEventListener("toggle", () => node.open && tellOfWatch().catch(() => {}));
  return node;
}

/** A field, with room for its error. */
const slot = (content) => h("div.slot", content);

function howOften() {
  const count = { name: "every", type: "number", min: 1, value: 1, required: true };
  const unit = select("unit", named("unit", ["m", "h", "d", "w"]), "d");
  unit.ariaLabel = t("every.unit");
  const pair = h("div", h("input", { ...count, "aria-label": t("every.count") }), unit);
  return slot(h("fieldset.every", h("legend", t("field.every")), pair));
}

/** `bodyOf` makes the request, apart from its interval, from the fields that are filled in. */
function watchForm(name, fields, label, bodyOf) {
  const { problem, act } = actions();
  problem.id = "watch-problem";
  const submit = h("button.primary", { type: "submit" }, label);
  const form = h(
    "form.stack",
    { onsubmit: act(add) },
    fields,
    h("div.send", h("p.uses", t("watches.add.text")), submit),
    problem,
  );

  async function add() {
    const trimmed = [...new FormData(form)].map(([field, value]) => [field, value.trim()]);
    const { every, unit, ...typed } = Object.fromEntries(trimmed.filter(([, value]) => value));
    try {
      const body = { ...bodyOf(typed), every: `${Number(every)}${unit}` };
      const { id } = await (await send("POST", "/watches", body)).json();
      form.reset();
      go(watchPath(id));
    } catch (error) {
      pointAt(form.elements[FIELDS[error.code] ?? error.values?.field]);
      throw error;
    }
  }

  /** Puts the error under this control, or else at the form's end. */
  function pointAt(control) {
    const before = form.querySelector("[aria-invalid]");
    for (const mark of ["aria-invalid", "aria-describedby"]) before?.removeAttribute(mark);
    const place = control?.closest?.(".slot");
    (place ?? form).append(fill(problem));
    if (!place) return;
    control.ariaInvalid = true;
    control.setAttribute("aria-describedby", problem.id);
    control.focus();
  }

  form.addEventListener("input", () => pointAt(null));
  return keep(form, name);
}
