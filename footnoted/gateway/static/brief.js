// The brief: the fields that ask for it, and how a request was understood.
import { h } from "./dom.js";
import { field } from "./forms.js";
import { t } from "./words.js";

const [FEWEST_WORDS, MOST_WORDS] = [20, 20_000];
const KINDS = ["format", "audience", "period", "scope", "other"];

export const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** Chinese and Japanese are counted in characters. */
export const lengthIn = (language, n) =>
  t(["zh", "ja"].includes(language) ? "length.characters" : "length.words", { n });

export const instructionsField = (label, text, hint) =>
  field(
    label,
    h(
      "textarea",
      { name: "instructions", rows: 3, dir: "auto", placeholder: t("instructions.example") },
      text,
    ),
    hint,
  );

export function briefFields({ instructions, sections = [] }, hints) {
  const headings = { name: "sections", rows: 3, dir: "auto", placeholder: t("sections.example") };
  const length = { name: "words", type: "number", min: FEWEST_WORDS, max: MOST_WORDS };
  return [
    h("div.whole", instructionsField(t("field.instructions"), instructions, hints.instructions)),
    field(t("field.sections"), h("textarea", headings, sections.join("\n")), t("sections.hint")),
    field(t("field.words"), h("input", length), hints.words),
  ];
}

/** Nothing, if the request asked for nothing. `assumes` adds what holds for each open question. */
export function understood(plan, language, { assumes = true } = {}) {
  if (!plan?.brief) return null;
  const { words, is_limit: isLimit, sections, requirements, questions } = plan.brief;
  const length = words && lengthIn(plan.language ?? language, words);
  const ofKind = (kind) => requirements.filter((each) => each.kind === kind);
  const entries = [
    ["length", length ? [t(isLimit ? "length.at_most" : "length.about", { length })] : []],
    ["sections", sections],
    ...KINDS.map((kind) => [kind, ofKind(kind).map(({ text }) => text)]),
    ["assumed", assumes ? questions.map(({ assumption }) => assumption) : []],
  ].filter(([, values]) => values.length);
  const entry = ([name, values]) =>
    h(
      `div.${name}`,
      h("dt", t(`brief.${name}`)),
      values.map((value) => h("dd", { dir: "auto" }, value)),
    );
  return (
    entries.length > 0 &&
    h("section.understood", h("h2", t("brief.title")), h("dl", entries.map(entry)))
  );
}
