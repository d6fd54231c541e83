// The presets to choose from: the built-in ones, and the user's own. `listed` is GET /presets.
import { get } from "./api.js";
import { technical } from "./causes.js";
import { h } from "./dom.js";
import { briefEstimate } from "./estimate.js";
import { known, t } from "./words.js";

export const presetName = (name) => known(`depth.${name}`, name);

export function presetChoice(listed, chosen) {
  const choice = (preset) =>
    h(
      "label",
      h("input", {
        type: "radio",
        name: "research_strategy",
        value: preset.name,
        checked: preset.name === chosen,
      }),
      h("b", { dir: "auto" }, presetName(preset.name)),
      described(preset).map((line) => h("small", { dir: "auto", title: preset.description }, line)),
    );
  return [
    h("fieldset.presets", { "aria-label": t("depth") }, listed.presets.map(choice)),
    listed.broken.length > 0 && broken(listed.broken),
  ];
}

/** The figures come after the form, since the gateway may have to load its list of prices. */
export async function addEstimates(form, signal) {
  const estimates = await get("/presets/estimates", signal).catch(() => ({}));
  for (const choice of form.querySelectorAll(".presets input")) {
    if (Object.hasOwn(estimates, choice.value))
      choice.parentNode.append(h("small.estimate", briefEstimate(estimates[choice.value])));
  }
}

function described({ name, description, words: n, ...preset }) {
  if (preset.extends && description) return [description];
  const kind = !preset.report_mode ? "answer" : name === "academic" ? "papers" : "report";
  return [
    t(`preset.${kind}`, { n }),
    t(preset.enable_verification ? "preset.checked" : "preset.unchecked"),
  ];
}

/** Each fault begins with its file's name. */
function broken(faults) {
  const item = (fault) => {
    const [file, ...why] = fault.split(": ");
    return h("li", h("b", file), " ", technical(why.join(": ")));
  };
  return h(
    "details.broken",
    h("summary", t("preset.broken", { n: faults.length })),
    h("ul.remarks", faults.map(item)),
  );
}
