// Ask: the question, the presets and the folded options.
import { get, send } from "./api.js";
import { briefFields, lines } from "./brief.js";
import { h, notice, say } from "./dom.js";
import { Files, dropZone } from "./files.js";
import { STYLES, actions, box, check, field, fold } from "./forms.js";
import { keep, languages, named, select } from "./forms.js";
import { pastRuns } from "./past.js";
import { addEstimates, presetChoice } from "./presets.js";
import { go } from "./router.js";
import { known, list, t } from "./words.js";

const REVIEW_SECONDS = 24 * 3600; // a person may leave a plan until tomorrow
const NUMBERS = ["max_cost", "max_iterations", "max_rows", "words"];
const DOMAINS = ["preferred_domains", "excluded_domains"];
// People also paste several addresses on one line.
const BETWEEN_ADDRESSES = /(?:[,;]?\s+|[，；、])(?=https?:\/\/|www\.)/gi;

export const askFiles = new Files("files");

export async function askView(signal) {
  const [setup, profile, presets, past] = await Promise.all([
    get("/setup", signal),
    get("/profile", signal),
    get("/presets", signal),
    pastRuns(signal),
  ]);
  const files = await askFiles.chooser(setup, signal, t("field.files"), setup.max_sources);
  function onDrop(dropped) {
    files.closest("details").open = true;
    askFiles.drop(dropped);
  }
  const { problem, act } = actions();
  const uses = h("p.uses");
  const form = h(
    "form.ask",
    { onsubmit: act(() => start(form, requestOf(setup, new FormData(form)))) },
    h(
      "header",
      h("h1", h("label", { for: "question" }, t("ask.title"))),
      h("a", { href: "/table" }, t("table.instead")),
    ),
    box({ id: "question", name: "query", rows: 3, autofocus: true, placeholder: t("ask.example") }),
    presetChoice(presets, profile.research_strategy ?? presets.default),
    brief(profile),
    sources(files),
    options(setup, profile),
    h("div.send", uses, h("button.primary", { type: "submit" }, t("ask.go"))),
    problem,
  );
  const tell = () => say(uses, whatIsUsed(setup, presets, new FormData(form)));
  keep(form, "ask").addEventListener("input", tell);
  form.addEventListener("input", () => say(problem, ""));
  form.addEventListener("reset", () => askFiles.preset([]));
  tell();
  if (setup.model) addEstimates(form, signal);
  const content = h("div.column", form, noWorker(setup), past, dropZone(onDrop, signal));
  return { title: t("nav.ask"), content };
}

export const noWorker = (setup) =>
  !setup.worker_alive && notice("doubt", t("no_worker.title"), t("no_worker.text"));

/** A request that is sent again, because its answer was lost, starts no second run. */
export async function start(form, request, path = "/tasks") {
  sessionStorage.submission ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
  const response = await send("POST", path, request, {
    "Idempotency-Key": sessionStorage.submission,
  });
  const started = await response.json();
  delete sessionStorage.submission;
  form.reset();
  go(`/runs/${started.task_id}/watch`);
  return started;
}

function brief(profile) {
  const hints = {
    instructions: profile.instructions && t("instructions.standing"),
    words: t("words.hint"),
  };
  return fold(t("ask.brief"), t("ask.brief.hint"), h("div.grid", briefFields({}, hints)));
}

export function addressFields() {
  const plain = { autocapitalize: "off", spellcheck: "false" };
  const pages = { name: "sources", rows: 2, placeholder: "https://example.org/page", ...plain };
  const sites = { name: "only_domains", placeholder: "example.org", ...plain };
  return [
    field(t("field.sources"), h("textarea", pages), t("sources.hint")),
    field(t("field.only_domains"), h("input", sites), t("only_domains.hint")),
  ];
}

function sources(files) {
  const fields = h("div.grid", h("div.whole", files), addressFields());
  const node = fold(t("ask.sources"), t("ask.sources.hint"), fields);
  node.open = !askFiles.isEmpty;
  return node;
}

const usual = (set, otherwise = "option.usual") => ["", t(set ? "option.profile" : otherwise)];

function options(setup, profile) {
  return fold(
    t("ask.options"),
    t("ask.options.hint"),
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
        t("option.rounds"),
        h("input", { name: "max_iterations", type: "number", min: 1, max: 50 }),
      ),
      sharedOptions(setup, profile, t("language")),
    ),
  );
}

/** The options that a table has too. */
export function sharedOptions(setup, profile, languageLabel) {
  const domains = (name) =>
    field(t(name), h("input", { name, placeholder: "example.org", autocapitalize: "off" }));
  const source = (value) =>
    check("search", sourceName(value), { value, checked: setup.search.includes(value) });
  const models = setup.allowed_models.map((model) => [model, model]);
  return [
    DOMAINS.map(domains),
    field(
      languageLabel,
      select("language", [usual(profile.language, "language.unset"), ...languages()]),
    ),
    field(t("option.since"), h("input", { name: "since", type: "date" })),
    setup.model &&
      field(
        t("option.cost"),
        h("input", { name: "max_cost", type: "number", min: 0.001, step: "any" }),
      ),
    models.length > 1 && field(t("model"), select("model", [usual(), ...models])),
    setup.allowed_search.length > 1 &&
      h("fieldset.sources", h("legend", t("option.search")), setup.allowed_search.map(source)),
  ];
}

export const sourceName = (name) => known(`source.${name}`, name);

const addresses = (data) => lines(data.get("sources").replace(BETWEEN_ADDRESSES, "\n"));

function whatIsUsed(setup, { presets }, data) {
  const preset = presets.find(({ name }) => name === data.get("research_strategy"));
  const offered = (preset?.extends ?? preset?.name) === "academic" ? setup.allowed_search : setup.search;
  const sources = list((ownSources(setup, data) ?? offered).map(sourceName));
  if (!sources) return t("ask.nowhere");
  const model = data.get("model") || setup.model;
  const n = askFiles.count + addresses(data).length;
  const uses = t(model ? "ask.uses" : "ask.keyless", { model, sources });
  return n ? t("ask.given", { n, uses }) : uses;
}

/** Boxes that are left as they came leave the choice to the preset. */
export function ownSources(setup, data) {
  const ticked = data.getAll("search");
  const changed = ticked.toSorted().join() !== setup.search.toSorted().join();
  return changed && setup.allowed_search.length > 1 ? ticked : undefined;
}

export function requestOf(setup, data, files = askFiles) {
  const { fresh, ...request } = Object.fromEntries([...data].filter(([, value]) => value.trim()));
  for (const name of Object.keys(request)) {
    if (NUMBERS.includes(name)) request[name] = Number(request[name]);
    if ([...DOMAINS, "only_domains"].includes(name)) request[name] = [request[name]];
  }
  request.sections &&= lines(request.sections);
  const given = [...files.sources(), ...addresses(data)];
  request.sources = given.length ? given : undefined;
  request.search = ownSources(setup, data);
  // The gateway would take an empty list for no choice, and search everywhere.
  if (request.search?.length === 0) throw new Error(t("ask.tick_one"));
  if (request.enable_verification) request.enable_verification = true;
  if (request.review_plan)
    Object.assign(request, { review_plan: true, review_timeout: REVIEW_SECONDS });
  return fresh ? { ...request, use_cache: false } : request;
}
