// Asking for the gateway's key.
import { storedKey } from "./api.js";
import { h } from "./dom.js";
import { check, field } from "./forms.js";
import { redraw } from "./router.js";
import { t } from "./words.js";

export async function keyView() {
  const refused = Boolean(storedKey());
  const remembered = "apiKey" in localStorage;
  forgetKey();
  const input = h("input", {
    type: "password",
    autocomplete: "current-password",
    autofocus: true,
    required: true,
    pattern: "\\s*[!-~]+\\s*", // what a header can carry
    title: t("key.form"),
  });
  function onsubmit(event) {
    event.preventDefault();
    (event.target.remember.checked ? localStorage : sessionStorage).apiKey = input.value.trim();
    redraw();
  }
  const form = h(
    "form.stack",
    { onsubmit },
    field(t("key.label"), input),
    refused && h("p.problem", { role: "alert" }, t("key.refused")),
    check("remember", t("key.remember"), { checked: remembered }),
    h("div.buttons", h("button.primary", t("key.go"))),
  );
  const title = t("key.title");
  return {
    title,
    content: h("div.column.narrow", h("h1", title), h("p.lede", t("key.text")), form),
  };
}

export function forgetKey() {
  delete sessionStorage.apiKey;
  delete localStorage.apiKey;
}
