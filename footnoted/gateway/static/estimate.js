// What a run is likely to cost, in words.
import { language, t } from "./words.js";

const count = (n) => n.toLocaleString(language);
const brief = (n) => n.toLocaleString(language, { notation: "compact" });
const money = (cost) =>
  `$${cost.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 6 })}`;
const span = (low, high, shown) =>
  t(low === high ? "estimate.about" : "estimate.span", { low: shown(low), high: shown(high) });

const tokens = (figures, shown) =>
  t("estimate.tokens", { span: span(figures.low_tokens, figures.high_tokens, shown) });
const cost = (figures) =>
  figures.high_cost != null && span(figures.low_cost, figures.high_cost, money);

/** The one figure that fits beside a preset. */
export const briefEstimate = (figures) =>
  t("estimate.brief", { figure: cost(figures) || tokens(figures, brief) });

export function estimateFacts(figures) {
  const limit = [
    figures.max_tokens && t("tokens", { n: figures.max_tokens }),
    figures.max_cost && money(figures.max_cost),
  ]
    .filter(Boolean)
    .join(t("estimate.or"));
  const values = { n: figures.rows, tokens: tokens(figures, count) };
  return [
    t(figures.rows ? "estimate.rows" : "estimate.run", values),
    cost(figures),
    limit && t(figures.capped ? "estimate.capped" : "estimate.within", { limit }),
  ];
}
