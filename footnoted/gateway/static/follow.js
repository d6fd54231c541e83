// The follow-up question under a report, and the passage that it is about.
import { start } from "./ask.js";
import { fill, h, iconButton } from "./dom.js";
import { actions, box, keep } from "./forms.js";
import { t } from "./words.js";

const MOST_CHARACTERS = 2000;

export function followUp(id, options) {
  const { problem, act } = actions();
  const [question, passage] = [box({ name: "query", id: "follow-up" }), h("div")];
  const selection = h("input", { type: "hidden", name: "selection" });
  const letters = () => [...selection.value]; // the server counts code points
  const sent = () => letters().slice(0, MOST_CHARACTERS).join("");
  const ask = () => start(form, { ...options, query: question.value, selection: sent() || undefined });
  const form = h(
    "form.stack.follow",
    { onsubmit: act(ask) },
    h("h2", h("label", { for: "follow-up" }, t("follow.title"))),
    passage,
    question,
    h(
      "div.send",
      h("p.uses", t("follow.text")),
      h("button.primary", { type: "submit" }, t("follow.go")),
    ),
    problem,
    selection,
  );

  function draw() {
    const quote = h("blockquote.passage", { id: "passage", dir: "auto", tabindex: 0 }, sent());
    const isCut = letters().length > MOST_CHARACTERS;
    const shown = [
      h("p.quiet", isCut ? t("passage.cut", { n: MOST_CHARACTERS }) : t("passage.about")),
      h("div.chosen", quote, iconButton("✕", t("passage.remove"), () => about(""))),
    ];
    fill(passage, selection.value && shown);
    if (selection.value) question.setAttribute("aria-describedby", "passage");
    else question.removeAttribute("aria-describedby");
  }

  function about(words) {
    selection.value = words;
    selection.dispatchEvent(new Event("input", { bubbles: true }));
    draw();
    question.focus({ preventScroll: true });
    form.scrollIntoView({ block: "center" });
  }

  keep(form, `follow:${id}`);
  draw();
  return { node: form, about };
}
