// Ask: the question, the presets and the folded options.
import { call, get, send } from "./api.js";
import { button, h, notice, say } from "./dom.js";
import { STYLES, actions, box, check, field, keep, languages, named, select } from "./forms.js";
import { pastRuns } from "./past.js";
import { go } from "./router.js";
import { known, list, t } from "./words.js";

const REVIEW_SECONDS = 24 * 3600; // a person may leave a plan until tomorrow
const NUMBERS = ["max_cost", "max_iterations"];
const DOMAINS = ["preferred_domains", "excluded_domains"];

export async function askView(signal) {
  const [setup, profile, past] = await Promise.all([
    get("/setup", signal),
    get("/profile", signal),
    pastRuns(signal),
  ]);
  const { problem, act } = actions();
  const uses = h("p.uses");
  const form = h(
    "form.ask",
    { onsubmit: act(() => start(form, requestOf(setup, new FormData(form)))) },
    h("h1", h("label", { for: "question" }, t("ask.title"))),
    box({ id: "question", name: "query", rows: 3, autofocus: true, placeholder: t("ask.example") }),
    presets(setup, profile.research_strategy ?? setup.default_strategy),
    options(setup, profile),
    h("div.send", uses, h("button.primary", { type: "submit" }, t("ask.go"))),
    problem,
  );
  const tell = () => say(uses, whatIsUsed(setup, new FormData(form)));
  keep(form, "ask").addEventListener("input", tell);
  form.addEventListener("input", () => say(problem, ""));
  // The browser can't point at a wrong field that is folded away.
  form.addEventListener(
    "invalid",
    ({ target }) => target.closest("details")?.setAttribute("open", ""),
    true,
  );
  tell();
  const idle = !setup.worker_alive && notice("doubt", t("no_worker.title"), t("no_worker.text"));
  return { title: t("nav.ask"), content: h("div.column", form, idle, past) };
}

/** A request that is sent again, because its answer was lost, starts no second run. */
export async function start(form, request) {
  sessionStorage.submission ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
  const response = await send("POST", "/tasks", request, {
    "Idempotency-Key": sessionStorage.submission,
  });
  const { task_id: id } = await response.json();
  delete sessionStorage.submission;
  form.reset();
  go(`/runs/${id}/watch`);
}

/** A button that leads back here with a run's question and options, and the cache turned off. */
export function askAgain({ task_id: id }) {
  const { problem, act } = actions();
  const typed = (value) => (value === true ? ["on"] : [value].flat().filter(Boolean));
  async function again() {
    const request = await (await call(`/tasks/${encodeURIComponent(id)}/request`)).json();
    const draft = Object.entries({ ...request, fresh: true }).map(([name, v]) => [name, typed(v)]);
    sessionStorage["draft:ask"] = JSON.stringify(Object.fromEntries(draft));
    go("/");
  }
  return [button(t("ask.again"), act(again), "link"), problem];
}

function presets(setup, chosen) {
  const preset = ([value, { enable_verification: checks, report_mode: long, report_words: n }]) =>
    h(
      "label",
      h("input", { type: "radio", name: "research_strategy", value, checked: value === chosen }),
      h("b", t(`depth.${value}`)),
      h(
        "small",
        long
          ? t(`preset.${value === "academic" ? "papers" : "report"}`, { n })
          : t("preset.answer"),
      ),
      h("small", t(checks ? "preset.checked" : "preset.unchecked")),
    );
  return h(
    "fieldset.presets",
    { "aria-label": t("depth") },
    Object.entries(setup.strategies).map(preset),
  );
}

function options(setup, profile) {
  const usual = (set, otherwise = "option.usual") => ["", t(set ? "option.profile" : otherwise)];
  const domains = (name) =>
    field(t(name), h("input", { name, placeholder: "example.org", autocapitalize: "off" }));
  const source = (value) =>
    check("search", sourceName(value), { value, checked: setup.search.includes(value) });
  const models = setup.allowed_models.map((model) => [model, model]);
  return h(
    "details.options",
    h("summary", t("ask.options")),
    h(
      "div.grid",
      h(
        "div.checks",
        check("review_plan", t("option.review")),
        check("enable_verification", t("option.verify")),
        check("fresh", t("option.fresh")),
      ),
      field(t("style"), select("style", [usual(profile.style), ...named("style", STYLES)])),
      field(
        t("language"),
        select("language", [usual(profile.language, "language.unset"), ...languages()]),
      ),
      DOMAINS.map(domains),
      field(t("option.since"), h("input", { name: "since", type: "date" })),
      field(
        t("option.rounds"),
        h("input", { name: "max_iterations", type: "number", min: 1, max: 50 }),
      ),
      setup.model &&
        field(
          t("option.cost"),
          h("input", { name: "max_cost", type: "number", min: 0.001, step: "any" }),
        ),
      models.length > 1 && field(t("model"), select("model", [usual(), ...models])),
      setup.allowed_search.length > 1 &&
        h("fieldset.sources", h("legend", t("option.search")), setup.allowed_search.map(source)),
    ),
  );
}

const sourceName = (name) => known(`source.${name}`, name);

function whatIsUsed(setup, data) {
  const usual = data.get("research_strategy") === "academic" ? setup.allowed_search : setup.search;
  const sources = list((ownSources(setup, data) ?? usual).map(sourceName));
  if (!sources) return t("ask.nowhere");
  const model = data.get("model") || setup.model;
  return t(model ? "ask.uses" : "ask.keyless", { model, sources });
}

/** Boxes that are left as they came leave the choice to the preset. */
function ownSources(setup, data) {
  const ticked = data.getAll("search");
  const changed = ticked.toSorted().join() !== setup.search.toSorted().join();
  return changed && setup.allowed_search.length > 1 ? ticked : undefined;
}

function requestOf(setup, data) {
  const { fresh, ...request } = Object.fromEntries([...data].filter(([, value]) => value));
  for (const name of Object.keys(request)) {
    if (NUMBERS.includes(name)) request[name] = Number(request[name]);
    if (DOMAINS.includes(name)) request[name] = [request[name]];
  }
  request.search = ownSources(setup, data);
  // The gateway would take an empty list for no choice, and search everywhere.
  if (request.search?.length === 0) throw new Error(t("ask.tick_one"));
  if (request.enable_verification) request.enable_verification = true;
  if (request.review_plan)
    Object.assign(request, { review_plan: true, review_timeout: REVIEW_SECONDS });
  return fresh ? { ...request, use_cache: false } : request;
}
