// Ask: the question, the presets and the folded options.
import { call, get, send } from "./api.js";
import { briefFields, lines } from "./brief.js";
import { button, h, notice, say } from "./dom.js";
import { fileChooser, fileCount, fileSources, hasFiles, presetFiles } from "./files.js";
import { STYLES, actions, box, check, field, fold } from "./forms.js";
import { keep, languages, named, select, stored } from "./forms.js";
import { pastRuns } from "./past.js";
import { presetChoice } from "./presets.js";
import { go } from "./router.js";
import { known, list, t } from "./words.js";

const REVIEW_SECONDS = 24 * 3600; // a person may leave a plan until tomorrow
const NUMBERS = ["max_cost", "max_iterations", "words"];
const DOMAINS = ["preferred_domains", "excluded_domains"];
// People also paste several addresses on one line.
const BETWEEN_ADDRESSES = /(?:[,;]?\s+|[，；、])(?=https?:\/\/|www\.)/gi;

export async function askView(signal) {
  const [setup, profile, presets, past] = await Promise.all([
    get("/setup", signal),
    get("/profile", signal),
    get("/presets", signal),
    pastRuns(signal),
  ]);
  const [files, dropZone] = await fileChooser(setup, signal);
  const { problem, act } = actions();
  const uses = h("p.uses");
  const form = h(
    "form.ask",
    { onsubmit: act(() => start(form, requestOf(setup, new FormData(form)))) },
    h("h1", h("label", { for: "question" }, t("ask.title"))),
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
  form.addEventListener("reset", () => presetFiles([]));
  // The browser can't point at a wrong field that is folded away.
  form.addEventListener(
    "invalid",
    ({ target }) => target.closest("details")?.setAttribute("open", ""),
    true,
  );
  tell();
  const idle = !setup.worker_alive && notice("doubt", t("no_worker.title"), t("no_worker.text"));
  return { title: t("nav.ask"), content: h("div.column", form, idle, past, dropZone) };
}

/** A request that is sent again, because its answer was lost, starts no second run. */
export async function start(form, request, path = "/tasks") {
  sessionStorage.submission ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
  const response = await send("POST", path, request, {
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
    const isUpload = (source) => source.startsWith("upload:");
    const given = request.sources ?? [];
    presetFiles(given.filter(isUpload));
    const fields = { ...request, sources: given.filter((one) => !isUpload(one)), fresh: true };
    stored("ask").set(Object.fromEntries(Object.entries(fields).map(([k, v]) => [k, typed(v)])));
    go("/");
  }
  return [button(t("ask.again"), act(again), "link"), problem];
}

function brief(profile) {
  const hints = {
    instructions: profile.instructions && t("instructions.standing"),
    words: t("words.hint"),
  };
  return fold(t("ask.brief"), t("ask.brief.hint"), h("div.grid", briefFields({}, hints)));
}

function sources(files) {
  const plain = { autocapitalize: "off", spellcheck: "false" };
  const pages = { name: "sources", rows: 2, placeholder: "https://example.org/page", ...plain };
  const sites = { name: "only_domains", placeholder: "example.org", ...plain };
  const node = fold(
    t("ask.sources"),
    t("ask.sources.hint"),
    h(
      "div.grid",
      h("div.whole", files),
      field(t("field.sources"), h("textarea", pages), t("sources.hint")),
      field(t("field.only_domains"), h("input", sites), t("only_domains.hint")),
    ),
  );
  node.open = hasFiles();
  return node;
}

function options(setup, profile) {
  const usual = (set, otherwise = "option.usual") => ["", t(set ? "option.profile" : otherwise)];
  const domains = (name) =>
    field(t(name), h("input", { name, placeholder: "example.org", autocapitalize: "off" }));
  const source = (value) =>
    check("search", sourceName(value), { value, checked: setup.search.includes(value) });
  const models = setup.allowed_models.map((model) => [model, model]);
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

const addresses = (data) => lines(data.get("sources").replace(BETWEEN_ADDRESSES, "\n"));

function whatIsUsed(setup, { presets }, data) {
  const preset = presets.find(({ name }) => name === data.get("research_strategy"));
  const usual = (preset?.extends ?? preset?.name) === "academic" ? setup.allowed_search : setup.search;
  const sources = list((ownSources(setup, data) ?? usual).map(sourceName));
  if (!sources) return t("ask.nowhere");
  const model = data.get("model") || setup.model;
  const n = fileCount() + addresses(data).length;
  const uses = t(model ? "ask.uses" : "ask.keyless", { model, sources });
  return n ? t("ask.given", { n, uses }) : uses;
}

/** Boxes that are left as they came leave the choice to the preset. */
function ownSources(setup, data) {
  const ticked = data.getAll("search");
  const changed = ticked.toSorted().join() !== setup.search.toSorted().join();
  return changed && setup.allowed_search.length > 1 ? ticked : undefined;
}

function requestOf(setup, data) {
  const { fresh, ...request } = Object.fromEntries([...data].filter(([, value]) => value.trim()));
  for (const name of Object.keys(request)) {
    if (NUMBERS.includes(name)) request[name] = Number(request[name]);
    if ([...DOMAINS, "only_domains"].includes(name)) request[name] = [request[name]];
  }
  request.sections &&= lines(request.sections);
  const given = [...fileSources(), ...addresses(data)];
  request.sources = given.length ? given : undefined;
  request.search = ownSources(setup, data);
  // The gateway would take an empty list for no choice, and search everywhere.
  if (request.search?.length === 0) throw new Error(t("ask.tick_one"));
  if (request.enable_verification) request.enable_verification = true;
  if (request.review_plan)
    Object.assign(request, { review_plan: true, review_timeout: REVIEW_SECONDS });
  return fresh ? { ...request, use_cache: false } : request;
}
