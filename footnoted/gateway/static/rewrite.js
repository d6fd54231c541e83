// Writing a report again from the same evidence, as a fork.
import { start } from "./ask.js";
import { briefFields, lengthIn, lines } from "./brief.js";
import { button, h } from "./dom.js";
import { actions, fold, keep } from "./forms.js";
import { language, t } from "./words.js";

const FEWEST_TO_HALVE = 60;

/** `present` has the run's own instructions and sections. */
export function rewrite({ task_id, metadata }, present) {
  const id = encodeURIComponent(task_id);
  const { problem, act } = actions();
  const length = (n) => lengthIn(metadata.language, n);

  /** What is sent overrules the instructions, so a field that was left alone is not sent. */
  function changes() {
    const { instructions, sections, words } = Object.fromEntries(new FormData(form));
    const differs = (text, old) => lines(text).join("\n") !== lines(old).join("\n");
    return {
      ...(differs(instructions, present.instructions) && { instructions }),
      ...(differs(sections, present.sections.join("\n")) && { sections: lines(sections) }),
      ...(words && { words: Number(words) }),
    };
  }

  function fork(options) {
    if (!Object.keys(options).length) throw new Error(t("rewrite.nothing"));
    return start(form, options, `/tasks/${id}/fork`);
  }

  const half = Math.round(metadata.words / 20) * 10;
  const shorter = act(() => fork({ ...changes(), words: half }));
  const hints = {
    instructions: present.instructions && t("rewrite.replaces"),
    words: metadata.words ? t("rewrite.length", { length: length(metadata.words) }) : "",
  };
  const form = h(
    "form.rewrite",
    { onsubmit: act(() => fork(changes())) },
    h("div.grid", briefFields(present, hints)),
    h(
      "div.buttons",
      metadata.words >= FEWEST_TO_HALVE &&
        button(t("rewrite.shorter", { length: length(half) }), shorter),
      h("button.primary", { type: "submit" }, t("rewrite.go")),
    ),
    problem,
  );
  const node = fold(t("rewrite.title"), t("rewrite.text"), form);
  keep(form, `rewrite:${id}`);

  function open() {
    node.open = true;
    form.instructions.focus({ preventScroll: true });
    node.scrollIntoView({ block: "center" });
  }
  const opener = h("span.rewrites", { lang: language }, button(t("rewrite.open"), open, "link"));
  return { node, opener };
}
