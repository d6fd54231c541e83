// What the planner asks in a review. Answers are kept by their question until they are sent.
import { fill, h } from "./dom.js";
import { stored } from "./forms.js";
import { t } from "./words.js";

export function openQuestions(place, onChange) {
  const answers = stored(place, {});
  const node = h("div");
  let asked = [];

  function fields({ question, choices, assumption }, at) {
    const given = answers.get()[question] ?? "";
    function answer(text) {
      answers.set({ ...answers.get(), [question]: text });
      onChange();
    }
    const radio = (checked, onchange, more) =>
      h("input", { type: "radio", name: `answer-${at}`, checked, onchange, ...more });
    const choice = (value, label) =>
      h(
        "label.check",
        radio(given === value, () => answer(value)),
        h("span", { dir: "auto" }, label),
      );
    const isOwn = Boolean(given) && !choices.includes(given);
    const other = radio(isOwn, () => answer(own.value), { "aria-label": t("question.other") });
    const own = h("input", {
      value: isOwn && given,
      dir: "auto",
      placeholder: t("question.own"),
      "aria-label": t("question.own"),
      oninput() {
        other.checked = true;
        answer(own.value);
      },
    });
    return h(
      "fieldset",
      h("legend", { dir: "auto" }, question),
      choices.map((value) => choice(value, value)),
      h("div.check", other, own),
      choice("", t("question.assume", { assumption })),
    );
  }

  const draw = () => fill(node, asked.map(fields));

  function show(questions) {
    if (JSON.stringify(questions) === JSON.stringify(asked)) return;
    asked = questions;
    draw();
  }

  /** The answers as lines of feedback. */
  function lines() {
    const given = answers.get();
    const answered = asked.filter(({ question }) => given[question]?.trim());
    return answered.map(({ question }) => `${question} — ${given[question].trim()}`);
  }

  function clear() {
    answers.set({});
    draw();
  }

  return { node, show, lines, clear };
}
