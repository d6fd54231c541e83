// One watch: its state, its controls, its report, and its changes over time.
import { get, send } from "./api.js";
import { news } from "./diff-counts.js";
import { button, facts, fill, h, notice, say, section } from "./dom.js";
import { actions, confirmed } from "./forms.js";
import { presetName } from "./presets.js";
import { go } from "./router.js";
import { changing, failure, keepFresh, noWorker, runPath, schedule } from "./watch-parts.js";
import { dollars, moment, t } from "./words.js";

const PAGE = 20;

/** `id` is as the address has it. */
export async function watchDetailView(id, signal) {
  const path = `/watches/${id}`;
  const [state, drawState] = changing("div.watches");
  const [latest, drawLatest] = changing("div", { role: "status" });
  const [report, drawReport] = changing("p.current");
  const [buttons, changes] = [controls(path, load), changesOf(path, signal)];
  const content = h("div.column.watched");
  let [watch, asked] = [null, 0];

  async function load() {
    const turn = ++asked;
    const found = await get(path, signal).catch((error) => {
      if (![400, 404].includes(error.status)) throw error;
    });
    if (found) await changes.load(found);
    if (turn !== asked) return; // An action has asked since, and this may be out of date.
    if (!(watch = found)) return fill(content, missing());
    drawState(schedule(watch), options(watch));
    drawLatest(lastCheck(watch));
    drawReport(currentReport(watch));
    buttons.draw(watch);
  }

  const [setup] = await Promise.all([get("/setup", signal), load()]);
  if (!watch) return { title: t("watches.missing"), content };
  keepFresh(() => (watch ? [watch] : []), load, signal);
  const question = h("h1", { dir: "auto" }, watch.query);
  fill(content, question, state, report, buttons.node, noWorker(setup), latest, changes.node);
  return { title: `${watch.query.slice(0, 80)} · ${t("nav.watches")}`, content };
}

const missing = () => [
  h("h1", t("watches.missing")),
  h("p.lede", t("watches.missing.text")),
  h("p", h("a", { href: "/watches" }, t("watches.back"))),
];

const options = ({ research_strategy: depth, max_cost: cost, max_tokens: n, ...watch }) =>
  facts(
    presetName(depth),
    cost && t("watches.budget", { limit: dollars(cost) }),
    n && t("watches.budget", { limit: t("tokens", { n }) }),
    watch.webhook_host && t("watches.tells", { host: watch.webhook_host }),
    watch.checks > 0 && t("watches.checks", { n: watch.checks }),
  );

const currentReport = ({ report }) =>
  report ? h("a", { href: runPath(report) }, t("watches.report")) : t("watches.no_report");

function lastCheck(watch) {
  const { checking, last_outcome: outcome, state } = watch;
  const progress = checking && h("a", { href: runPath(checking) }, t("watches.progress"));
  return [
    state === "unscheduled" && notice("doubt", t("watches.unscheduled"), t("watches.reschedule")),
    checking
      ? notice("calm", t("watches.under_way"), progress)
      : failure(watch) || (outcome && notice("calm", t(`watches.outcome.${outcome}`))),
  ];
}

function controls(path, load) {
  const { problem, act } = actions();
  let isActive;
  const steer = (how) => send("POST", `${path}/${how}`).then(load);
  const hold = button(
    "",
    act(() => steer(isActive ? "pause" : "resume")),
  );
  const check = act(() => steer("run"));
  const remove = act(async () => {
    if (!(await confirmed(t("watches.remove.sure"), t("watches.remove")))) return;
    await send("DELETE", path);
    go("/watches", { replace: true });
  });

  function draw({ state }) {
    isActive = state === "active";
    say(hold, t(isActive ? "pause" : "resume"));
  }

  const all = [button(t("watches.run"), check, "primary"), hold, button(t("watches.remove"), remove)];
  return { draw, node: [h("div.buttons", all), problem] };
}

function changesOf(path, signal) {
  const [items, draw] = changing("ol.runs.changes");
  const none = h("p.quiet", t("watches.no_change"));
  const { problem, act } = actions();
  const more = button(t("watches.earlier"), act(showEarlier));
  let [shown, loaded] = [[], null];

  /** New changes come in at the top, so the list is always read from there. */
  async function read(wanted) {
    const found = [];
    let page;
    do {
      page = (await get(`${path}/changes?limit=${PAGE + 1}&offset=${found.length}`, signal)).changes;
      found.push(...page.slice(0, PAGE));
    } while (page.length > PAGE && found.length < wanted);
    draw((shown = found).map(change));
    more.hidden = page.length <= PAGE;
    none.hidden = shown.length > 0;
  }

  async function showEarlier() {
    const first = shown.length;
    await read(first + PAGE);
    items.children[first]?.querySelector("a").focus();
  }

  async function load({ changes: n }) {
    if (n !== loaded) await read(shown.length);
    loaded = n;
    say(none, t(n ? "watches.changes.gone" : "watches.no_change"));
  }

  return { load, node: section(t("watches.changes"), none, items, more, problem) };
}

const change = ({ task_id: id, checked_at: time, counts, summary }) =>
  h(
    "li",
    h("p", h("a", { href: runPath(id) }, moment(time)), " · ", news(counts)),
    h(
      "ul.remarks",
      summary.map((line) => h("li", { dir: "auto" }, line)),
    ),
  );
