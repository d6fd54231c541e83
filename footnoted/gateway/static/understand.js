// Understand: what a run cost, how its drafts scored, and each step that it took.
import { get } from "./api.js";
import { understood } from "./brief.js";
import { errorText, explained } from "./causes.js";
import { bar, button, fill, h, notice, outside, row, section, sleep, table } from "./dom.js";
import { redraw } from "./router.js";
import { skippedSources } from "./skipped.js";
import { hasEnded } from "./state.js";
import { follow } from "./stream.js";
import { waterfall } from "./waterfall.js";
import { dollars, duration, t } from "./words.js";

const SCORES = ["completeness", "accuracy", "depth", "source_quality", "coherence", "relevance"];
const REFRESH_SECONDS = 5;
const UNSCORED = ["table", "diff", "check"];
// The gateway reads a history for each child workflow, so a run with many is not read unasked.
const MOST_REFRESHED = 50;

export async function understandView(report, signal) {
  const [id, metadata] = [encodeURIComponent(report.task_id), report.metadata];
  const paths = ["/setup", `/tasks/${id}/warnings`];
  const [setup, { warnings }] = await Promise.all(paths.map((path) => get(path, signal)));
  const [totals, rounds, steps] = [
    h("div", figures(report)),
    h("div", scores(metadata)),
    h("div", h("p.quiet", t("loading"))),
  ];

  const isScored = !UNSCORED.includes(report.kind);
  const reload = button(t("steps.refresh"), drawSteps, "link");
  reload.hidden = true;

  async function drawSteps() {
    try {
      const { spans } = await get(`/tasks/${id}/timeline`, signal);
      const children = spans.flatMap((link) => link.children).filter((s) => s.kind === "workflow");
      reload.hidden = hasEnded(report) || children.length <= MOST_REFRESHED;
      fill(steps, waterfall(spans, metadata.table?.rows));
    } catch (error) {
      fill(steps, notice("calm", t("steps.gone"), errorText(error)));
    }
  }

  async function keepUp() {
    const iterations = [];
    const onEvent = ({ payload: { iteration } }) =>
      iteration && iterations.push(iteration) && fill(rounds, scores({ iterations }));
    if (isScored) follow(id, onEvent, signal);
    for (;;) {
      await sleep(REFRESH_SECONDS);
      const latest = await get(`/tasks/${id}`, signal);
      if (hasEnded(latest)) return redraw();
      fill(totals, figures(latest));
      const isBeingRead = steps.querySelector("details[open]");
      if (!document.hidden && !isBeingRead && reload.hidden) await drawSteps();
    }
  }

  const drawn = drawSteps();
  if (!hasEnded(report)) drawn.then(keepUp);
  const temporal = setup.temporal_ui
    ? outside(`${setup.temporal_ui}/${id}`, t("temporal.open"))
    : t("temporal.none");
  const content = h(
    "div.wide",
    h("h1.asked", { dir: "auto" }, report.query),
    totals,
    understood(metadata.plan, metadata.language),
    warnings.length > 0 &&
      section(
        t("warnings"),
        h(
          "ul.remarks",
          warnings.map((warning) => h("li", explained(warning, "warning.other"))),
        ),
      ),
    isScored && section(t("scores"), rounds),
    h("section", h("header", h("h2", t("steps")), h("p.quiet", reload, " ", temporal)), steps),
    metadata.model_breakdown.length > 1 && section(t("models"), models(metadata.model_breakdown)),
    metadata.skipped.length > 0 &&
      section(t("skipped"), h("ul.remarks", metadata.skipped.map(skippedSources(id, signal)))),
  );
  return { content };
}

function figures(report) {
  const { usage, metadata } = report;
  const checked = metadata.verification;
  const end = hasEnded(report) ? Date.parse(report.updated_at) : Date.now();
  const shown = {
    time: duration(end - Date.parse(report.created_at)),
    cost: dollars(usage.estimated_cost),
    tokens: usage.total_tokens.toLocaleString("en"),
    cached: usage.cached_tokens > 0 && usage.cached_tokens.toLocaleString("en"),
    calls: String(metadata.calls.length),
    cited:
      report.result && String(metadata.citations.filter((source) => source.used_inline).length),
    supported: checked && `${checked.supported_claims} / ${checked.total_claims}`,
  };
  const figure = ([name, value]) => value && h("div", h("dt", t(`figure.${name}`)), h("dd", value));
  return h("dl.figures", Object.entries(shown).map(figure));
}

function scores({ iterations, stop_reason: stop }) {
  if (!iterations.length) return h("p.quiet", t("scores.none"));
  const cell = (score) =>
    score == null
      ? h("span.quiet", t("score.unchecked"))
      : h("span.score", h("span", Math.round(score)), bar(0, score / 100));
  const grid = table(
    [t("score"), ...iterations.map(({ iteration: n }) => t("round", { n }))],
    [
      ...SCORES.map((name) =>
        row(
          t(`score.${name}`),
          iterations.map((round) => cell(round.scores[name])),
        ),
      ),
      row(
        t("score.overall"),
        iterations.map((round) => cell(round.overall)),
      ),
    ],
  );
  const gaps = ({ iteration: n, gaps }) =>
    gaps.length > 0 && [
      h("h3", t("gaps", { n })),
      h(
        "ul.remarks",
        gaps.map((gap) => h("li", { dir: "auto" }, gap)),
      ),
    ];
  const scroller = h("div.scores", { tabindex: 0, role: "group", "aria-label": t("scores") }, grid);
  return h(
    "div.columns.even",
    scroller,
    h("div.verdicts", stop && h("p", t(`stop.${stop}`)), iterations.map(gaps)),
  );
}

function models(shares) {
  const heads = ["model", "figure.calls", "figure.tokens", "figure.cost"].map((name) => t(name));
  return table(
    heads,
    shares.map((share) =>
      row(
        share.model,
        share.executions,
        share.tokens.toLocaleString("en"),
        dollars(share.cost_usd),
      ),
    ),
  );
}
