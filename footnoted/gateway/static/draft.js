// The report as it is written, before it has citations or verdicts.
import { fill, h, section } from "./dom.js";
import { t } from "./words.js";

const OPENING = "answer";
// A citation, or a calculation's expression. The second may still lack its end.
const MARKER = / ?\[@[^[\]\n]*(?:\]|$)/g;
const FENCE = /^```.*$/m;

export function draft() {
  const sections = new Map();
  const [note, text] = [h("p.quiet", t("draft.none")), h("div.draft")];
  let outline = [];

  /** Sections are written side by side and the opening last, but are shown as they will be read. */
  function arrange() {
    const order = [...new Set([OPENING, ...outline, ...sections.keys()])];
    fill(
      text,
      order.map((id) => sections.get(id)?.node),
    );
  }

  function add({ type, message, payload: { section: id, heading, attempt, plan } }) {
    if (plan) outline = plan.report_structure.map((planned) => planned.id);
    if (type !== "thread.message.delta") return;
    if (!sections.has(id)) {
      sections.set(id, { node: h("div", { dir: "auto" }) });
      arrange();
    }
    const part = sections.get(id);
    part.text = (part.attempt === attempt ? part.text : "") + message;
    part.attempt = attempt;
    fill(
      part.node,
      heading && h("h3", heading.replace(MARKER, "")),
      blocks(part.text.replace(MARKER, "")),
    );
    fill(note, t("draft.note"));
  }

  return { add, node: section(t("draft"), note, text), isEmpty: () => !sections.size };
}

/** Just enough of Markdown to be read at a glance. Every second piece between fences is code. */
function blocks(markdown) {
  const prose = (piece) =>
    piece
      .trim()
      .split(/\n{2,}/)
      .filter(Boolean)
      .map(paragraph);
  const code = (piece) => h("pre", piece.replace(/^\n|\n$/g, ""));
  return markdown.split(FENCE).map((piece, place) => (place % 2 ? code(piece) : prose(piece)));
}

function paragraph(markdown) {
  if (/^#+ .*$/.test(markdown)) return h("p", h("b", markdown.replace(/^#+ /, "")));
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
