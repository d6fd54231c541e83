// Fields, forms that outlive a reload, and actions that say why they failed.
import { errorText } from "./causes.js";
import { button, fill, h } from "./dom.js";
import { languageName, t } from "./words.js";

const LANGUAGES = "ar de en es fr hi it ja ko pt ru zh".split(" ");
export const STYLES = ["brief", "analytical", "academic"];

export const field = (label, control, hint) =>
  h("label.field", h("span", label), control, hint && h("small", hint));

/** A part of a form that stays out of the way until it is wanted. */
export const fold = (title, hint, ...content) =>
  h("details.fold", h("summary", h("span", title), " ", h("small", hint)), content);

export const check = (name, label, attributes) =>
  h("label.check", h("input", { type: "checkbox", name, ...attributes }), label);

/** `options` are pairs of a value and its label. */
export const select = (name, options, chosen = "") =>
  h(
    "select",
    { name },
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

export const named = (kind, values) => values.map((value) => [value, t(`${kind}.${value}`)]);

export const languages = (also) =>
  [...new Set([...LANGUAGES, also ?? "en"])].map((code) => [code, languageName(code)]);

/** A box that Enter sends, unless it ends an input method's word or comes with Shift. */
export function box(attributes) {
  function onkeydown(event) {
    const composing = event.isComposing || event.keyCode === 229; // Safari gives only the code
    if (event.key !== "Enter" || event.shiftKey || composing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  }
  return h("textarea", {
    dir: "auto",
    required: true,
    rows: 2,
    enterkeyhint: "send",
    onkeydown,
    ...attributes,
  });
}

/** A place for errors, and `act`, which runs one action at a time and puts its error there. */
export function actions() {
  const problem = h("div.problem", { role: "alert" });
  let busy = false;
  const act = (action) => async (event) => {
    event.preventDefault();
    if (busy) return;
    const control =
      event.submitter ?? event.currentTarget.querySelector("[type=submit]") ?? event.currentTarget;
    busy = control.ariaDisabled = true; // `disabled` would drop the focus
    fill(problem);
    try {
      await action();
    } catch (error) {
      if (error.name !== "AbortError")
        fill(problem, errorText(error)).scrollIntoView({ block: "nearest" });
    }
    busy = control.ariaDisabled = false;
  };
  return { problem, act };
}

/** Something unsent, which this tab keeps through a reload. */
export const stored = (name, otherwise) => ({
  get: () => JSON.parse(sessionStorage[`draft:${name}`] ?? JSON.stringify(otherwise)),
  set: (value) => sessionStorage.setItem(`draft:${name}`, JSON.stringify(value)),
});

/** Keeps the fields that have been changed, in this tab, until the form is reset. */
export function keep(form, name) {
  const draft = stored(name, {});
  const kept = draft.get();
  for (const control of form.elements) {
    const values = kept[control.name];
    if (!values) continue;
    if (["checkbox", "radio"].includes(control.type))
      control.checked = values.includes(control.value);
    else control.value = values.join(control.type === "textarea" ? "\n" : ", ");
    if (control.value) control.closest("details")?.setAttribute("open", "");
  }
  form.addEventListener("input", ({ target: { name } }) => {
    if (name) draft.set({ ...draft.get(), [name]: new FormData(form).getAll(name) });
  });
  form.addEventListener("reset", () => draft.set({}));
  return form;
}

// A browser would word these in its own language, which may not be the interface's.
function wordFault({ target }) {
  const { validity, min, max } = target;
  target.closest("details")?.setAttribute("open", ""); // It can't be pointed at while folded away.
  const fault = ["valueMissing", "rangeUnderflow", "rangeOverflow"].find((name) => validity[name]);
  target.setCustomValidity((!fault && target.title) || t(`input.${fault ?? "invalid"}`, { min, max }));
}
document.addEventListener("invalid", wordFault, true);
// A date that is half typed gives no `input` event when it is cleared.
for (const change of ["input", "keydown"])
  document.addEventListener(change, ({ target }) => target.setCustomValidity?.(""), true);

/** Asks before something that can't be undone. Leaving the view answers no. */
export function confirmed(question, yes) {
  const dialog = h(
    "dialog.confirm",
    { "aria-label": question },
    h("p", question),
    h(
      "div.buttons",
      button(t("go_back"), () => dialog.close()),
      button(yes, () => dialog.close("yes"), "danger"),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  addEventListener("moved", () => dialog.close(), { once: true });
  return new Promise((answer) => {
    dialog.onclose = () => {
      dialog.remove();
      answer(dialog.returnValue === "yes");
    };
  });
}
