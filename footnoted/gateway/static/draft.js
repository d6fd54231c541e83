// The report as it is written, before it has citations or verdicts.
import { fill, h, section } from "./dom.js";
import { t } from "./words.js";

export function draft() {
  const sections = new Map();
  const [note, text] = [h("p.quiet", t("draft.none")), h("div.draft")];

  function add({ type, message, payload: { section: id, heading, attempt } }) {
    if (type !== "thread.message.delta") return;
    if (!sections.has(id)) {
      sections.set(id, { node: h("div", { dir: "auto" }) });
      text[heading ? "append" : "prepend"](sections.get(id).node); // the opening may be written last
    }
    const part = sections.get(id);
    part.text = (part.attempt === attempt ? part.text : "") + message;
    part.attempt = attempt;
    fill(
      part.node,
      heading && h("h3", heading),
      part.text
        .trim()
        .split(/\n{2,}/)
        .map(paragraph),
    );
    fill(note, t("draft.note"));
  }

  return { add, node: section(t("draft"), note, text), isEmpty: () => !sections.size };
}

/** Just enough of Markdown to be read at a glance. */
function paragraph(markdown) {
  if (markdown.startsWith("|")) return h("pre", markdown);
  const plain = markdown
    .replace(/\n(?![-*|] |\d+\. )/g, " ")
    .replace(/^[-*] /gm, "• ")
    .replace(/^(#+|>) /gm, "")
    .replace(/\\([!-/:-@[-`{-~])/g, "$1");
  return h(
    "p",
    plain.split("**").map((words, place) => (place % 2 ? h("b", words) : words)),
  );
}
